package sync

import (
	"context"
	"path/filepath"

	"graphsync/internal/localdb"
	"graphsync/internal/result"
)

// Server is the state folder's own Neo4j, which serves when no URI is given.
type Server struct {
	Version      int    `json:"version"`
	Running      bool   `json:"running"`
	URI          string `json:"uri,omitempty"`
	Username     string `json:"username,omitempty"`
	PasswordFile string `json:"password_file,omitempty"`
	LogFile      string `json:"log_file,omitempty"`
	PID          int    `json:"pid,omitempty"`

	password string
}

func (e *Engine) localServer() localdb.Server {
	return localdb.Server{
		Home: filepath.Join(e.settings.State, "neo4j"), Heap: e.settings.Neo4j.Heap, APOC: true,
		Notify: func(message string) { e.log.Info(message) },
	}
}

func serverOf(info localdb.Info) Server {
	return Server{result.Version, info.Running, info.URI, info.Username, info.PasswordFile, info.LogFile, info.PID, info.Password}
}

// StartServer starts the local server unless it runs. It stays up after this
// process ends.
func (e *Engine) StartServer(ctx context.Context) (Server, error) {
	info, err := e.localServer().Start(ctx)
	if info.Started {
		e.log.Info("started a local Neo4j, which stays up until: graph-sync db stop",
			"uri", info.URI, "username", info.Username, "password_file", info.PasswordFile)
	}
	return serverOf(info), err
}

// StopServer stops the local server, if it runs. Its data stays.
func (e *Engine) StopServer(ctx context.Context) (Server, error) {
	if _, err := e.localServer().Stop(ctx); err != nil {
		return Server{}, err
	}
	return e.ServerStatus()
}

// ServerStatus says whether the local server runs.
func (e *Engine) ServerStatus() (Server, error) {
	info, err := e.localServer().Status()
	return serverOf(info), err
}
