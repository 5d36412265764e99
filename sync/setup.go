package sync

import "graphsync/internal/model"

// Setup is what another process needs to find the same collection.
type Setup struct {
	// ConfigFile is empty if there is none. Dir is its folder, or the working folder. All paths are absolute.
	ConfigFile, Dir, StateDir string
	// Secrets names the variables that questions may need.
	Secrets []string
}

// Setup says where the engine's settings and state are.
func (e *Engine) Setup() Setup {
	s := Setup{e.settings.File, e.settings.Dir, e.settings.State, []string{"NEO4J_PASSWORD"}}
	if embed := e.settings.Embed; embed != nil {
		if key := model.FindKey(embed.BaseURL, embed.APIKeyEnv, e.options.Getenv); key.Variable != "" {
			s.Secrets = append(s.Secrets, key.Variable)
		}
	}
	return s
}

// CheckGraph returns the UsageError that every question would get, as in the wrong folder. It does not connect.
func (e *Engine) CheckGraph() error {
	if err := e.requireGraph(); err != nil {
		return err
	}
	return e.checkBinding()
}

// CheckSources returns the UsageError that a refresh of some paths would get before it reads anything.
func (e *Engine) CheckSources(paths []string) error {
	if _, err := e.selectSources(paths); err != nil {
		return err
	}
	return e.checkBinding()
}
