package main

import "github.com/urfave/cli/v2"

func (t *terminal) dedupCommand() *cli.Command { return &cli.Command{Name: "dedup", Hidden: true} }
