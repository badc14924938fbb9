package gyre

import (
	"bytes"
	"encoding"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// ConfigFile is the name of the configuration in a data directory.
const ConfigFile = "config.toml"

// DefaultDir returns the data directory to use when none is named: GYRE_DATA,
// or else gyre under the user's XDG data directory.
func DefaultDir() (string, error) {
	if dir := os.Getenv("GYRE_DATA"); dir != "" {
		return dir, nil
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "gyre"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.New(fault.Input, "no_data_dir", "there is no default data directory: %w", err).WithFix("pass --data or set GYRE_DATA")
	}
	return filepath.Join(home, ".local", "share", "gyre"), nil
}

// LoadConfig returns the defaults, changed first by the directory's
// config.toml if it has one, and then by the environment.
func LoadConfig(dir string) (Config, error) {
	config := DefaultConfig()
	path := filepath.Join(dir, ConfigFile)
	switch text, err := os.ReadFile(path); {
	case err == nil:
		if err := decodeConfig(text, &config); err != nil {
			err.Place.File = path
			return Config{}, err
		}
		if err := config.Validate(); err != nil {
			return Config{}, fault.From(err).At(fault.Place{File: path})
		}
	case !errors.Is(err, fs.ErrNotExist):
		return Config{}, fault.New(fault.Failure, "unreadable_config", "cannot read the configuration: %w", err)
	}
	if err := readEnvironment(reflect.ValueOf(&config).Elem(), &config); err != nil {
		return Config{}, err
	}
	return config, nil
}

func decodeConfig(text []byte, config *Config) *fault.Error {
	// Editors on Windows save with a byte order mark, and some in UTF-16.
	decoded := transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop))
	err := toml.NewDecoder(decoded).DisallowUnknownFields().Decode(config)
	if err == nil {
		return nil
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &unknown.Errors[0]
		line, column := first.Position()
		return fault.New(fault.Input, "unknown_setting", "unknown setting %s", strings.Join(first.Key(), ".")).
			At(fault.Place{Line: line, Column: column}).WithFix("check its spelling and its [section] in docs/configuration.md")
	}
	problem := fault.New(fault.Input, "bad_config", "%s", strings.TrimPrefix(err.Error(), "toml: "))
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		problem.Place.Line, problem.Place.Column = located.Position()
	}
	return problem
}

// readEnvironment sets each field of section that has an env tag. It checks
// the whole configuration after each, so that an error names its variable.
func readEnvironment(section reflect.Value, config *Config) error {
	for field, value := range section.Fields() {
		name, tagged := field.Tag.Lookup("env")
		if !tagged && field.IsExported() && value.Kind() == reflect.Struct {
			if err := readEnvironment(value, config); err != nil {
				return err
			}
		}
		text := strings.TrimSpace(os.Getenv(name))
		if text == "" {
			continue
		}
		if expected := setFromText(value, text); expected != "" {
			return fault.New(fault.Input, "bad_environment", "%s is %q, which is not %s", name, text, expected)
		}
		if err := config.Validate(); err != nil {
			return fault.From(err).At(fault.Place{File: "$" + name})
		}
	}
	return nil
}

// setFromText returns what the text should have been, or "" if it has set the value.
func setFromText(value reflect.Value, text string) (expected string) {
	if value.Kind() == reflect.Pointer {
		value.Set(reflect.New(value.Type().Elem()))
		value = value.Elem()
	}
	var err error
	switch target := value.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		expected, err = "a number", target.UnmarshalText([]byte(text))
	case *bool:
		expected = "true or false"
		*target, err = strconv.ParseBool(switchWords.Replace(strings.ToLower(text)))
	case *int:
		expected = "a whole number"
		*target, err = strconv.Atoi(text)
	case *float64:
		expected = "a number"
		*target, err = strconv.ParseFloat(text, 64)
	default:
		value.SetString(text)
	}
	if err != nil {
		return expected
	}
	return ""
}

var switchWords = strings.NewReplacer("yes", "1", "on", "1", "no", "0", "off", "0")
