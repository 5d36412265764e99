// Bench measures graph-sync against its peers and against Neo4j's own floor. README.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const usage = `usage: bench [race|growth|model|search|serve|workers|server] [OPTION...]

  race     graph-sync, the floor and the peers on one corpus (the default)
  growth   graph-sync alone, on larger and larger corpora
  model    how busy graph-sync keeps a slow model
  search   how long searches take in a Session
  serve    searches over HTTP beside a first load, and how soon a watch follows saves
  workers  a load with a slow model on one machine, with one worker and with six
  server   start the benchmark's Neo4j, print its URI, and stop it on Ctrl-C
`

type options struct {
	contenders, phases []string
	sizes              []int
	runs, warmUp       int
	graphSync, peers   string
	heap, pageCache    string
	uri, temporal      string
	timeout            time.Duration
	json, search       bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	mode := "race"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		mode, args = args[0], args[1:]
	}
	switch mode {
	case "timed": // this and the next are run by the benchmark itself
		return timed(ctx, args)
	case "floor":
		return floor(ctx, os.Getenv("NEO4J_URI"), corpus(os.Getenv("BENCH_CORPUS")), os.Getenv("BENCH_STATE"))
	case "race", "growth", "model", "search", "serve", "workers", "server":
	default:
		return fmt.Errorf("unknown mode %q\n%s", mode, usage)
	}
	o, err := parseOptions(mode, args)
	if err != nil {
		return err
	}
	if mode == "server" {
		return withServer(ctx, o, func(uri string) error {
			fmt.Println(uri)
			<-ctx.Done()
			return nil
		})
	}
	if mode == "serve" {
		return withServer(ctx, o, func(uri string) error { return measureServing(ctx, o, uri) })
	}
	if mode == "workers" {
		return withServer(ctx, o, func(uri string) error { return measureWorkers(ctx, o, uri) })
	}
	return measure(ctx, o)
}

func parseOptions(mode string, args []string) (options, error) {
	contenders, sizes := "graph-sync", "1000"
	switch mode {
	case "race":
		contenders = "graph-sync,floor,neo4j-graphrag,cocoindex,langchain"
	case "growth":
		sizes = "1000,10000,100000"
	case "model":
		contenders = "graph-sync-llm"
	case "search", "serve":
		sizes = "10000"
	case "workers":
		sizes = "300"
	}
	o := options{search: mode == "search"}
	var phases string
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprint(flags.Output(), usage+"\n")
		flags.PrintDefaults()
	}
	flags.StringVar(&contenders, "contenders", contenders, "who races")
	flags.StringVar(&sizes, "docs", sizes, "corpus sizes, in documents")
	flags.StringVar(&phases, "phases", strings.Join(defaultPhases(mode), ","), "what is timed, in order; load always comes first")
	flags.IntVar(&o.runs, "runs", 3, "runs to take the median of; 100,000 documents or more run once")
	flags.IntVar(&o.warmUp, "warm-up", 1000, "documents in the untimed runs that warm the server; 0 for none")
	flags.StringVar(&o.graphSync, "graph-sync", "bin/graph-sync", "the binary to measure")
	flags.StringVar(&o.peers, "peers", "bench/peers", "the folder of the peers' drivers")
	flags.StringVar(&o.temporal, "temporal", "temporal", "Temporal's command, for the mode workers")
	flags.StringVar(&o.heap, "heap", "2g", "the server's heap")
	flags.StringVar(&o.pageCache, "page-cache", "2g", "the server's page cache")
	flags.StringVar(&o.uri, "erase-server", "", "use, and ERASE, the server at this `URI`, as printed by bench server")
	flags.DurationVar(&o.timeout, "timeout", 2*time.Hour, "the limit on one phase")
	flags.BoolVar(&o.json, "json", false, "print every run's figures as JSON")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 || o.runs < 1 {
		return o, fmt.Errorf("the mode comes first, lists are separated by commas, and -runs is 1 or more\n%s", usage)
	}
	o.contenders, o.phases = strings.Split(contenders, ","), strings.Split(phases, ",")
	for size := range strings.SplitSeq(sizes, ",") {
		n, err := strconv.Atoi(size)
		if err != nil || n < 10 {
			return o, fmt.Errorf("-docs %q: each size is a number, 10 or more", size)
		}
		o.sizes = append(o.sizes, n)
	}
	return o, nil
}

func progress(message string) { fmt.Fprintln(os.Stderr, message) }
