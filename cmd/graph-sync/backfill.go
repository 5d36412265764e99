package main

import "github.com/urfave/cli/v2"

func (t *terminal) backfillCommand() *cli.Command {
	return &cli.Command{Name: "backfill", Hidden: true}
}
