package localdb

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

func (s Server) writeSettings(h home, release release, port int) error {
	settings := map[string]string{
		"server.default_listen_address":       "127.0.0.1",
		"server.bolt.enabled":                 "true",
		"server.bolt.listen_address":          address(port),
		"server.bolt.advertised_address":      address(port),
		"server.http.enabled":                 "false",
		"server.https.enabled":                "false",
		"dbms.security.auth_enabled":          strconv.FormatBool(!s.NoAuth),
		"dbms.usage_report.enabled":           "false",
		"client.allow_telemetry":              "false",
		"server.memory.pagecache.size":        "512m",
		"db.tx_log.preallocate":               "false",
		"db.tx_log.rotation.retention_policy": "keep_none",
		// Tools run the queries that a model writes, and LOAD CSV could read any file or address.
		"dbms.security.allow_csv_import_from_file_urls": "false",
		"internal.dbms.cypher_ip_blocklist":             "0.0.0.0/0,::/0",
		// The default idles for ten seconds at every shutdown.
		"internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
	}
	maps.Copy(settings, release.settings)
	maps.Copy(settings, s.Settings)

	var text strings.Builder
	text.WriteString("# Written by graph-sync at every start; edits are lost.\n")
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&text, "%s=%s\n", key, settings[key])
	}
	return os.WriteFile(h.path("conf/neo4j.conf"), []byte(text.String()), 0o600)
}
