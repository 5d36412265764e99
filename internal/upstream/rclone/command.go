package rclone

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"graphsync/internal/upstream/program"
)

// The source's folder is given to rclone as an alias in its environment, so that the address is on no command line.
const (
	alias = "graphsyncsource"
	root  = alias + ":"
)

// environment returns ours, without those of rclone's variables that do not say how to reach a remote. Each flag has a
// variable, and one left over from another job, such as RCLONE_MAX_AGE, would make files look deleted.
func (r *Remote) environment(ctx context.Context) (env []string, _ error) {
	kept := []string{
		"CONFIG", "PASSWORD_COMMAND", "CA_CERT", "CLIENT_", "NO_CHECK_CERTIFICATE", "BIND", "DISABLE_HTTP", "HEADER", "USER_AGENT", "USE_COOKIES", "BWLIMIT", "TPSLIMIT",
	}
	var undecided []string
	for _, variable := range os.Environ() {
		if option, ours := strings.CutPrefix(variable, "RCLONE_"); !ours || hasAnyPrefix(option, kept) {
			env = append(env, variable)
		} else {
			undecided = append(undecided, variable)
		}
	}
	if len(undecided) > 0 {
		backends, err := backendPrefixes(ctx, env)
		if err != nil {
			return nil, err
		}
		env = append(env, slices.DeleteFunc(undecided, func(variable string) bool {
			// A backend has filters of its own, such as RCLONE_DRIVE_SKIP_GDOCS and RCLONE_DRIVE_STARRED_ONLY.
			name, _, _ := strings.Cut(variable, "=")
			return !hasAnyPrefix(name, backends) || strings.Contains(name, "_SKIP_") || strings.HasSuffix(name, "_ONLY")
		})...)
	}
	remote := "RCLONE_CONFIG_" + strings.ToUpper(alias)
	return append(env, remote+"_TYPE=alias", remote+"_REMOTE="+r.Address.written, "RCLONE_DRIVE_EXPORT_FORMATS=docx,xlsx,pptx,svg"), nil
}

// backendPrefixes returns how the variables of each kind of remote begin, such as RCLONE_SFTP_.
func backendPrefixes(ctx context.Context, env []string) (prefixes []string, _ error) {
	err := program.Command{Name: "rclone", Args: []string{"help", "backends"}, Env: env}.Run(ctx, func(from io.Reader) error {
		help, err := io.ReadAll(from)
		for line := range strings.Lines(string(help)) {
			if words := strings.Fields(line); len(words) > 1 && line[0] == ' ' && words[0] != "rclone" {
				prefixes = append(prefixes, "RCLONE_"+strings.ToUpper(words[0])+"_")
			}
		}
		return err
	})
	return prefixes, err
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// logEntry is a line of rclone's log.
type logEntry struct {
	Level, Msg string
	// Object is a path within the source if ObjectType is "string".
	Object, ObjectType string
}

// failure is a run of rclone that exited with an error.
type failure struct{ message string }

func (f *failure) Error() string { return f.message }

// execute returns the errors that rclone logged, which it can do and still exit 0. It calls advanced for each file that rclone has copied.
func (r *Remote) execute(ctx context.Context, read func(io.Reader) error, advanced func(), args ...string) (logged []logEntry, _ error) {
	const mostLogged, lastWords = 10_000, "Failed to "
	var last string
	c := program.Command{
		Name: "rclone", Env: r.env, Limit: r.MaxTime,
		Args: slices.Concat(args, []string{"--ask-password=false", "--use-json-log", "--retries=1", "--low-level-retries=3", "--contimeout=30s", "--timeout=2m"}),
		Message: func(line string) {
			var entry logEntry
			switch {
			case json.Unmarshal([]byte(line), &entry) != nil: // older releases write their last words as plain text
				last = line[max(0, strings.Index(line, lastWords)):]
			case strings.HasPrefix(entry.Msg, lastWords) || entry.Level == "critical":
				last = entry.Msg
			case entry.Level == "info":
				advanced()
			}
			if entry.Level == "error" && len(logged) < mostLogged {
				logged = append(logged, entry)
			}
		},
	}
	err := c.Run(ctx, read)
	if errors.Is(err, program.ErrDeadline) {
		return logged, fmt.Errorf("rclone %s: %w", args[0], err)
	} else if program.ExitCode(err) != 0 {
		return logged, &failure{r.explain(cmp.Or(last, err.Error()))}
	}
	return logged, err
}

// explain quotes a message of rclone's, and adds the remedy.
func (r *Remote) explain(message string) string {
	remedy := "check the remote, as with rclone lsd"
	switch {
	case strings.Contains(message, "decrypt configuration"):
		message, remedy = "its configuration is encrypted", "set RCLONE_CONFIG_PASS or RCLONE_PASSWORD_COMMAND, also for cron"
	case strings.Contains(message, "find section in config"):
		message, remedy = "it has no such remote", "make one with rclone config, as the user that runs graph-sync"
	case strings.Contains(message, "directory not found"):
		message, remedy = "it finds no such folder", "check the folder's name, and that it is still shared with this account"
	}
	if _, cause, summed := strings.Cut(message, "last error was: "); summed {
		message = cause
	}
	message = strings.NewReplacer(r.Address.written, r.Address.String(), root, r.Address.String()).Replace(message)
	return fmt.Sprintf("rclone, for %s: %s: %s", r.Address, program.Quotable(message, r.Address.secrets), remedy)
}
