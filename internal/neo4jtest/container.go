package neo4jtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"strings"
	"time"

	mobycontainer "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"graphsync/internal/localdb"
)

func dockerAnswers(ctx context.Context) (answers bool) {
	// testcontainers panics when it finds no Docker host.
	defer func() { _ = recover() }()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return false
	}
	defer provider.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return provider.Health(ctx) == nil
}

// container starts a container, or finds the one that this run of `go test` has already started.
func container(ctx context.Context) (Server, error) {
	const bolt = "7687/tcp"
	c, err := testcontainers.Run(ctx, "neo4j:"+localdb.DefaultVersion+"-community",
		testcontainers.WithReuseByName("graph-sync-test-"+testcontainers.SessionID()),
		testcontainers.WithExposedPorts(bolt),
		testcontainers.WithHostConfigModifier(onLoopback(bolt)),
		testcontainers.WithEnv(map[string]string{
			"NEO4J_AUTH":                       defaultUsername + "/" + rand.Text(),
			"NEO4J_dbms_usage__report_enabled": "false",
			"NEO4J_client_allow__telemetry":    "false",
		}),
		testcontainers.WithWaitStrategyAndDeadline(3*time.Minute, wait.ForLog("Started.").WithStartupTimeout(3*time.Minute)),
	)
	if err != nil {
		return Server{}, fmt.Errorf("start a Neo4j container: %w", err)
	}
	server := Server{Username: defaultUsername, Database: defaultDatabase}
	if server.URI, err = c.PortEndpoint(ctx, bolt, "bolt"); err != nil {
		return Server{}, fmt.Errorf("find the Neo4j container's port: %w", err)
	}
	// A reused container has the password of whoever started it.
	details, err := c.Inspect(ctx)
	if err != nil {
		return Server{}, fmt.Errorf("inspect the Neo4j container: %w", err)
	}
	for _, variable := range details.Config.Env {
		if password, ok := strings.CutPrefix(variable, "NEO4J_AUTH="+defaultUsername+"/"); ok {
			server.Password = password
		}
	}
	return server, nil
}

func onLoopback(port string) func(*mobycontainer.HostConfig) {
	return func(host *mobycontainer.HostConfig) {
		host.PortBindings = network.PortMap{network.MustParsePort(port): {{HostIP: netip.AddrFrom4([4]byte{127, 0, 0, 1}), HostPort: "0"}}}
	}
}
