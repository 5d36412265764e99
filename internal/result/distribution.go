package result

import "fmt"

// Distribution is the state of the workers, under the setting distribute.
type Distribution struct {
	Queue   string   `json:"queue"`
	Workers []Worker `json:"workers"`
	// Queued is what the run that holds the state folder has for them.
	Queued []Queued `json:"queued,omitempty"`
	// Error says why the store could not be read.
	Error string `json:"error,omitempty"`
}

// Worker is a process of graph-sync worker.
type Worker struct {
	// Name is its host's, with its process id.
	Name string `json:"name"`
	// Slots is its setting workers. Tasks counts those that it has now, and Calls all that it has made.
	Slots int `json:"slots"`
	Tasks int `json:"tasks"`
	Calls int `json:"calls"`
	// Lacks names the stages that it cannot do as this host's settings have them.
	Lacks    []string `json:"lacks,omitempty"`
	Stopping bool     `json:"stopping,omitempty"`
}

// Queued is the work of one stage: the Calls that wait for a worker, and the Tasks that workers have.
type Queued struct {
	Stage string `json:"stage"`
	Calls int    `json:"calls"`
	Tasks int    `json:"tasks"`
}

func (q Queued) String() string {
	return fmt.Sprintf("%s: %d waiting, %d under way", q.Stage, q.Calls, q.Tasks)
}
