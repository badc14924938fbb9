package main

import (
	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/step/remote"
	"github.com/gyre-rdf/gyre/scheduler/worker"
	"github.com/gyre-rdf/gyre/scheduler/worker/anthropic"
	"github.com/gyre-rdf/gyre/scheduler/worker/openai"
)

// extensions wires in the parts that bring large SDKs with them, which package gyre leaves out.
func extensions() []gyre.Option {
	return []gyre.Option{
		gyre.WithWorkerType(worker.OpenAI, openai.New),
		gyre.WithWorkerType(worker.Anthropic, anthropic.New),
		gyre.WithExecutor(func(config gyre.Config, here *local.Executor) step.Executor {
			if config.Temporal == nil {
				return here
			}
			return remote.New(*config.Temporal, here)
		}),
	}
}
