package api

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

func TestBadRequestsNameTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                                           "bad_request: not a JSON object",
		`{"objective": "x"} {}`:                        "bad_request: not valid JSON",
		"{\"objective\": \"\xff\"}":                    "bad_request: UTF-8",
		`{}`:                                           "missing_field: objective",
		`{"objective": null}`:                          "missing_field: objective",
		`{"objective": "x", "max_iter": 1}`:            `unknown_field: "max_iter"`,
		`{"objective": "x", "MAX_ITERS": 1}`:           `unknown_field: "MAX_ITERS"`,
		`{"objective": "x", "max_iters": "3"}`:         "bad_field: max_iters must be a whole number",
		`{"objective": "x", "max_iters": 1.5}`:         "bad_field: max_iters must be a whole number",
		`{"objective": "x", "max_cost_usd": "plenty"}`: "bad_field: max_cost_usd",
		`{"objective": "x", "protect": "*.go"}`:        "bad_field: protect must be a list",
	} {
		arguments, err := ParseArguments([]byte(text))
		if err == nil {
			_, err = Decode[SubmitRequest](arguments)
		}
		if code, part, _ := strings.Cut(want, ": "); err == nil || fault.From(err).Code != code || !strings.Contains(err.Error(), part) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestRequestsAsClientsWriteThem(t *testing.T) {
	arguments, err := ParseArguments([]byte(`{"objective": "1.0", "max_iters": 3.0, "max_cost_usd": "0.10", "judge": null, "loop_id": null}`))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode[SubmitRequest](arguments); err != nil || got.Objective != "1.0" || *got.MaxIters != 3 || got.MaxCost.String() != "0.1" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "1.5": 1500 * time.Millisecond, "7d": 7 * 24 * time.Hour,
		"0": 0, "-1h": 0, "soon": 0, "d": 0, "1h1d": 0, "Inf": 0, "200000d": 0,
	} {
		var got Duration
		if err := got.UnmarshalText([]byte(text)); time.Duration(got) != want || (err == nil) != (want > 0) {
			t.Errorf("%q: got %v, %v", text, time.Duration(got), err)
		}
	}
}

func TestATimeoutMayBeANumber(t *testing.T) {
	for _, timeout := range []string{`90`, `90.0`, `"90"`, `"1m30s"`} {
		request, err := Decode[QueryRequest](Arguments{"query": []byte(`""`), "timeout": []byte(timeout)})
		if err != nil || request.Whole().Timeout.Seconds() != 90 {
			t.Errorf("%s: got %v, %v", timeout, request.Timeout, err)
		}
	}
}

func TestTableIsDescribed(t *testing.T) {
	for _, op := range Operations() {
		var names []string
		for _, field := range Fields(op.Request) {
			if field.Help == "" || slices.Contains(names, field.Name) {
				t.Errorf("%s: %s has no help, or is there twice", op.Name, field.Name)
			}
			names = append(names, field.Name)
		}
		for _, name := range op.Args {
			if !slices.Contains(names, name) {
				t.Errorf("%s has no field %s", op.Name, name)
			}
		}
	}
	// The choices of an endpoint share one schema, so they must agree on each field's kind.
	for _, endpoint := range Endpoints() {
		schema := endpoint.InputSchema()
		if _, err := schema.Resolve(nil); err != nil {
			t.Errorf("%s: %v", endpoint.Path, err)
		}
		for _, choice := range endpoint.Choices {
			for _, field := range Fields(choice.Request) {
				if field.Name == endpoint.Selector || schema.Properties[field.Name].Type != string(field.Kind()) {
					t.Errorf("%s: %s of %s clashes", endpoint.Path, field.Name, choice.Name)
				}
			}
		}
	}
}
