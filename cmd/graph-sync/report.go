package main

import "github.com/urfave/cli/v2"

func (t *terminal) reportCommand() *cli.Command { return &cli.Command{Name: "report", Hidden: true} }
