package localdb

import (
	"cmp"
	"embed"
	"fmt"
)

// The versions of Neo4j whose jars have recorded digests.
const (
	DefaultVersion = "5.26.30"
	LatestVersion  = "2026.08.1"
)

//go:embed digests
var digests embed.FS

// release is what differs between versions of Neo4j.
type release struct {
	version          string
	jars             Jars
	mainClass        string
	minJava, maxJava int // the range that Neo4j supports
	settings         map[string]string
}

func findRelease(version string) (release, error) {
	r := release{version: cmp.Or(version, DefaultVersion)}
	switch r.version {
	case DefaultVersion:
		r.mainClass, r.minJava, r.maxJava = "org.neo4j.server.CommunityEntryPoint", 17, 21
		// This is Lucene's own default. With Neo4j's 2, a load rewrites the full-text indexes after nearly every commit.
		r.settings = map[string]string{"internal.dbms.index.lucene.merge_factor": "10"}
	case LatestVersion:
		r.mainClass, r.minJava, r.maxJava = "org.neo4j.server.Neo4jCommunity", 21, 25
		r.settings = map[string]string{
			"db.query.default_language": "CYPHER_25", // as in a stock installation
			// Discovery broadcasts on the local network.
			"server.fleet_discovery.enabled": "false",
			"dbms.fleet_manager.enabled":     "false",
		}
	default:
		return release{}, fmt.Errorf("no digests are recorded for Neo4j %s: use %s or %s", version, DefaultVersion, LatestVersion)
	}
	name := "neo4j-" + r.version
	sums, err := digests.ReadFile("digests/" + name + ".sha256")
	r.jars = Jars{Name: name, Artifacts: []string{"org.neo4j:neo4j:" + r.version}, Digests: string(sums)}
	return r, err
}
