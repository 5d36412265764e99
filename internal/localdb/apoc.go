package localdb

import (
	"context"
	"maps"
	"strings"
)

// APOC Core is for other tools, such as LangChain's Neo4jGraph. graph-sync's own statements use none of it.

// apocVersion suits DefaultVersion, since APOC needs only the same major and minor version as Neo4j.
const apocVersion = "5.26.12"

// apocAllowed are the parts of APOC that touch no file and no network. The others, such as load, import,
// export, spatial and xml, are not loaded at all, because tools run the queries that a model writes.
const apocAllowed = "agg.* algo.* any.* atomic.* bitwise.* case coll.* convert.* create.* cypher.* data.* date.* diff.* do.* graph.* hashing.* help " +
	"json.* label.* lock.* map.* math.* merge.* meta.* neighbors.* node.* nodes.* number.* path.* paths.* periodic.* refactor.* rel.* " +
	"schema.* scoring.* search.* stats.* temporal.* text.* util.* version when"

func apocJars() Jars {
	sums, _ := digests.ReadFile("digests/apoc-" + apocVersion + ".sha256") // it is embedded
	return Jars{
		Name: "apoc-" + apocVersion, Digests: string(sums),
		Artifacts: []string{"org.neo4j.procedure:apoc-core:" + apocVersion, "org.neo4j.procedure:apoc-common:" + apocVersion},
	}
}

// addAPOC returns the folder of APOC's jars, and adds their settings to the release. If they cannot be
// fetched, as on a machine with no network, the folder is empty and the server starts without them.
func (s Server) addAPOC(ctx context.Context, r release) (string, error) {
	dir, err := apocJars().Fetch(ctx, s.notify)
	if err != nil && ctx.Err() == nil {
		s.notify("the local Neo4j starts without APOC, which only other tools need: " + err.Error())
		return "", nil
	}
	allowed := "apoc." + strings.ReplaceAll(apocAllowed, " ", ",apoc.")
	maps.Copy(r.settings, map[string]string{
		"server.directories.plugins":            dir,
		"dbms.security.procedures.allowlist":    allowed,
		"dbms.security.procedures.unrestricted": allowed,
	})
	return dir, err
}
