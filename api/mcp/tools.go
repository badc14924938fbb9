package mcp

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
)

// maxResultBytes bounds a tool's result, which ends up in a model's context.
const maxResultBytes = 4 << 20

func addTools(s *server.MCPServer) error {
	for _, endpoint := range api.Endpoints() {
		if endpoint.Tool == "" {
			continue
		}
		tool, err := describe(endpoint)
		if err != nil {
			return err
		}
		s.AddTool(tool, func(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
			return reply(call(ctx, s, endpoint, request))
		})
	}
	return nil
}

func describe(endpoint *api.Endpoint) (protocol.Tool, error) {
	input, err := json.Marshal(endpoint.InputSchema())
	if err != nil {
		return protocol.Tool{}, err
	}
	// Clients check an error's structured content against the schema too.
	definitions := api.Definitions{Prefix: "#/$defs/"}
	output := definitions.ResultSchema(endpoint)
	output.AnyOf = append(output.AnyOf, definitions.Schema(reflect.TypeFor[api.Failure]()))
	output.Defs = definitions.Schemas

	effect := endpoint.Effect()
	tool := protocol.NewToolWithRawSchema(endpoint.Tool, endpoint.Description, input)
	tool.Annotations = protocol.ToolAnnotation{
		ReadOnlyHint:    new(effect == api.Reads),
		IdempotentHint:  new(effect == api.Reads),
		DestructiveHint: new(effect >= api.Deletes),
		OpenWorldHint:   new(effect >= api.Runs),
	}
	tool.RawOutputSchema, err = json.Marshal(output)
	return tool, err
}

func call(ctx context.Context, s *server.MCPServer, endpoint *api.Endpoint, request protocol.CallToolRequest) (any, error) {
	text, err := json.Marshal(request.GetRawArguments())
	if err != nil {
		return nil, err
	}
	arguments, err := api.ParseArguments(text)
	if err != nil {
		return nil, err
	}
	op, err := endpoint.Choose(arguments)
	if err != nil {
		return nil, err
	}
	session := api.SessionFrom(ctx).Through(api.MCP)
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		session.OnEvent = progress(ctx, s, meta.ProgressToken)
	}
	return session.Call(ctx, op, arguments)
}

// progress returns a callback that turns a drive's events into notifications.
func progress(ctx context.Context, s *server.MCPServer, token protocol.ProgressToken) func(scheduler.Event) {
	var mu sync.Mutex // a swarm reports from several goroutines, and the count must only rise
	sent := 0
	return func(event scheduler.Event) {
		mu.Lock()
		defer mu.Unlock()
		sent++
		// A client that is too slow to hear of progress still gets the result.
		_ = s.SendNotificationToClient(ctx, string(protocol.MethodNotificationProgress), map[string]any{
			"progressToken": token, "progress": sent, "message": api.Describe(event),
		})
	}
}

// reply gives a result or an error as structured content, with the same as text for older clients.
func reply(result any, failure error) (*protocol.CallToolResult, error) {
	if failure != nil {
		result = api.Failure{Error: api.Fault(failure)}
	}
	text, err := api.Marshal(result)
	if err != nil {
		return nil, err
	}
	if len(text) > maxResultBytes {
		return reply(nil, fault.New(fault.Input, "result_too_large", "the result is %d bytes, and a tool returns at most %d", len(text), maxResultBytes).
			WithFix("ask for less with limit, or use the command line"))
	}
	answer := protocol.NewToolResultStructured(json.RawMessage(text), string(text))
	answer.IsError = failure != nil
	return answer, nil
}
