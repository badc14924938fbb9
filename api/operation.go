// Package api defines each of gyre's operations once, as a typed request and a
// typed result. The command line, the MCP tools, the REST routes and the
// OpenAPI document are all made from the table that Operations returns.
package api

import (
	"context"
	"reflect"
)

// Effect says what an operation can change. Each level includes those before it.
type Effect int

// The effects of an operation.
const (
	Reads   Effect = iota // changes nothing; all that a read-only token may ask
	Adds                  // writes to the graph, and removes nothing of the user's
	Deletes               // may remove or replace data
	Runs                  // starts commands, or stores commands that will be started
	Decides               // is a person's decision, which no agent may make
)

// Operation is one thing that gyre can be asked to do.
type Operation struct {
	// Name is the command, such as "loop submit".
	Name    string
	Summary string
	// Args names the request's fields that the command line takes by position.
	// A list takes all the arguments that remain.
	Args   []string
	Effect Effect
	// Request and Result are struct types.
	Request, Result reflect.Type

	call func(context.Context, *Session, Arguments) (any, error)
}

// define makes an operation of a method of Session.
func define[Request, Result any](name string, effect Effect, method func(*Session, context.Context, Request) (Result, error), summary string, args ...string) *Operation {
	return &Operation{
		Name: name, Summary: summary, Args: args, Effect: effect,
		Request: reflect.TypeFor[Request](), Result: reflect.TypeFor[Result](),
		call: func(ctx context.Context, s *Session, arguments Arguments) (any, error) {
			request, err := Decode[Request](arguments)
			if err != nil {
				return nil, err
			}
			return method(s, ctx, request)
		},
	}
}

// Call checks that the session may ask for the operation, decodes the request
// and performs it. The result is a value of the operation's Result type.
func (s *Session) Call(ctx context.Context, op *Operation, arguments Arguments) (any, error) {
	if err := s.Permit(op.Effect); err != nil {
		return nil, err
	}
	result, err := op.call(ctx, s, arguments)
	if err != nil {
		return nil, err
	}
	return result, nil
}
