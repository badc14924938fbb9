package reality

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
)

// The limits on what one loop records.
const (
	maxValueBytes = 64 << 10
	maxRecords    = 2000
)

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Input, "invalid_record", format, args...)
}

// decodeValue reads an object, or a JSON string that holds one, over the defaults in into.
func decodeValue(name string, value json.RawMessage, into any) error {
	if len(value) > maxValueBytes {
		return invalid("%s has %d bytes", name, len(value)).WithFix("keep it to %d, and name the rest as a source", maxValueBytes)
	}
	var text string
	if json.Unmarshal(value, &text) == nil {
		value = json.RawMessage(text)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(value), []byte("{")) || !json.Valid(value) {
		return invalid("%s is neither a JSON object nor a string that holds one", name)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("%s in %s cannot be a JSON %s", mistyped.Field, name, mistyped.Value)
	}
	if err != nil {
		return invalid("%s has an %s", name, strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

var secrets = sync.OnceValue(func() *secret.Keeper { return secret.NewKeeper(nil, os.Environ(), nil) })

// redact masks keys and tokens in a struct's text. Evidence quotes logs and files, and a seal keeps it for good.
func redact[V any](value *V) {
	v := reflect.ValueOf(value).Elem()
	for _, field := range reflect.VisibleFields(v.Type()) {
		if text := v.FieldByIndex(field.Index); text.Kind() == reflect.String {
			text.SetString(secrets().Redact(text.String()))
		}
	}
}

// name is a hypothesis's id, which agents write as a string or a number.
type name string

func (n *name) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*n = name(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(n))
}

// names is a list of ids, or one alone.
type names []name

func (n *names) UnmarshalJSON(data []byte) error {
	if data[0] == '[' || data[0] == 'n' {
		return json.Unmarshal(data, (*[]name)(n))
	}
	*n = make(names, 1)
	return json.Unmarshal(data, &(*n)[0])
}

// unit refuses a figure that is given and is outside [0,1].
func unit(name string, x *float64) error {
	if x != nil && (*x < 0 || *x > 1) {
		return fault.New(fault.Input, "out_of_range", "%s is %v, outside [0,1]", name, *x)
	}
	return nil
}

// settings is a start request's config: a Config, and the one bound that an agent's loop can reach.
type settings struct {
	Config
	MaxIters *int `json:"max_iters"`
}

func parseSettings(value json.RawMessage) (settings, error) {
	s := settings{Config: defaultConfig()}
	if text := string(value); text == "" || text == "null" || text == `""` {
		return s, nil
	}
	if err := decodeValue("config", value, &s); err != nil {
		return s, err
	}
	if err := cmp.Or(unit("min_g_score", &s.MinGScore), unit("min_witness", &s.MinWitness)); err != nil {
		return s, err
	}
	return s, cmp.Or(positive("max_hypotheses", s.MaxHypotheses), positive("action_budget", s.ActionBudget))
}

func positive(name string, n int) error {
	if n < 1 {
		return fault.New(fault.Input, "invalid_limit", "%s is %d", name, n).WithFix("give 1 or more")
	}
	return nil
}

// same reports whether two texts differ in no more than case and spacing.
func same(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), strings.EqualFold)
}
