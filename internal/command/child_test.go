package command_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/command"
)

// TestMain lets the test binary stand in for a user's program.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "child":
		child()
	case "parent":
		_, _ = command.New(command.Settings{Command: []string{os.Args[0], "child"}, Stderr: os.Stdout}).Extract(context.Background(), fact.Input{Text: "spawn and hang"})
	default:
		os.Exit(m.Run())
	}
}

// child answers with an entity named as the passage and typed as its process
// id. Some passages make it misbehave.
func child() {
	fmt.Println(`{"entities": [{"id": 1, "name": "banner"}]}`)
	input := bufio.NewScanner(os.Stdin)
	input.Buffer(nil, 4<<20)
	for input.Scan() {
		var request struct{ Text string }
		if err := json.Unmarshal(input.Bytes(), &request); err != nil {
			panic(err)
		}
		name := request.Text
		answer := func() {
			quoted, _ := json.Marshal(name)
			fmt.Printf(`{"entities": [{"id": "new", "type": "%d", "name": %s}]}`+"\n", os.Getpid(), quoted)
		}
		switch verb, _, _ := strings.Cut(name, " "); verb {
		case "crash":
			fmt.Fprintln(os.Stderr, strings.Repeat("noise ", 5000), "\nKeyError with", os.Getenv("OPENAI_API_KEY"))
			os.Exit(7)
		case "error":
			fmt.Println(`{"error": "no licence"}`)
			continue
		case "garbage":
			fmt.Println("this is not JSON")
			continue
		case "flood":
			fmt.Print(strings.Repeat("x", 9<<20))
		case "large":
			name = strings.Repeat("x", 300<<10)
		case "chatty":
			fmt.Println("loading...\n\n" + `{"level": "info"}`)
			time.Sleep(5 * time.Millisecond)
		case "twice":
			answer()
			time.Sleep(time.Duration(len(name)%3) * time.Millisecond)
		case "last":
			answer()
			time.Sleep(20 * time.Millisecond)
			return
		case "slow":
			time.Sleep(100 * time.Millisecond)
		case "environment":
			name = os.Getenv("NEO4J_PASSWORD") + "|" + os.Getenv("OPENAI_API_KEY")
		case "request":
			name = input.Text()
		case "spawn":
			sleeper := exec.Command("sleep", "60")
			sleeper.Stdout = os.Stdout
			if err := sleeper.Start(); err != nil {
				panic(err)
			}
			fmt.Fprintln(os.Stderr, os.Getpid(), sleeper.Process.Pid)
		}
		if strings.HasSuffix(name, "hang") {
			time.Sleep(time.Minute)
		}
		answer()
	}
	fmt.Fprint(os.Stderr, "finished")
}
