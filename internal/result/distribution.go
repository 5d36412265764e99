package result

import "fmt"

// Distribution is the state of the workers.
type Distribution struct {
	Queue   string   `json:"queue"`
	Workers []Worker `json:"workers"`
	// Queued is the work of the run that is under way.
	Queued []Queued `json:"queued,omitempty"`
	// Error says why the store could not be read.
	Error string `json:"error,omitempty"`
}

// Worker is one worker process.
type Worker struct {
	// Name is its host's name and its process id.
	Name string `json:"name"`
	// Slots is its `workers` setting.
	Slots int `json:"slots"`
	// Tasks counts the tasks that it has now.
	Tasks int `json:"tasks"`
	// Calls counts all the calls that it has made.
	Calls int `json:"calls"`
	// Lacks names the stages that it cannot do with this host's settings.
	Lacks    []string `json:"lacks,omitempty"`
	Stopping bool     `json:"stopping,omitempty"`
}

// Queued is the outstanding work of one stage.
type Queued struct {
	Stage string `json:"stage"`
	// Calls counts the calls that wait for a worker.
	Calls int `json:"calls"`
	// Tasks counts the tasks that workers have now.
	Tasks int `json:"tasks"`
}

func (q Queued) String() string {
	return fmt.Sprintf("%s: %d waiting, %d under way", q.Stage, q.Calls, q.Tasks)
}
