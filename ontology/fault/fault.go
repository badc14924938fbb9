// Package fault is the error type that gyre shows to people and programs: a
// cause, a place, a fix and a stable code.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Class says whose problem an error is. It decides the exit code and the HTTP status.
type Class string

// The classes of error.
const (
	Failure   Class = "failure"   // the engine or its environment failed
	Input     Class = "input"     // bad usage or input; the same request fails again
	NotFound  Class = "not_found" // the request names something that does not exist
	Refused   Class = "refused"   // well formed, but not allowed
	Conflict  Class = "conflict"  // the current state does not permit it
	Retryable Class = "retryable" // the same request may succeed later
)

// Place is a position in a file or request text. Lines and columns count from 1; 0 is unknown.
type Place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (p Place) String() string {
	var parts []string
	if p.File != "" {
		parts = append(parts, p.File)
	}
	for _, n := range []int{p.Line, p.Column} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n))
		}
	}
	return strings.Join(parts, ":")
}

// Error survives JSON and the socket between processes: errors.Is matches on Code alone.
type Error struct {
	Class   Class  `json:"class"`
	Code    string `json:"code"` // stable, lower_snake_case
	Message string `json:"message"`
	Place   Place  `json:"place,omitzero"`
	Excerpt string `json:"excerpt,omitempty"` // the offending line, and a caret under the place
	Fix     string `json:"fix,omitempty"`

	cause error
}

// New formats an error as fmt.Errorf does, so %w keeps a cause.
func New(class Class, code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Class: class, Code: code, Message: err.Error(), cause: err}
}

// WithFix returns a copy that tells the user what to do.
func (e *Error) WithFix(format string, args ...any) *Error {
	c := *e
	c.Fix = fmt.Sprintf(format, args...)
	return &c
}

// At returns a copy that points at a place.
func (e *Error) At(place Place) *Error {
	c := *e
	c.Place = place
	return &c
}

func (e *Error) Error() string {
	text := e.Message
	if place := e.Place.String(); place != "" {
		text = place + ": " + text
	}
	if e.Fix != "" {
		text += "; " + e.Fix
	}
	if e.Excerpt != "" {
		text += "\n" + e.Excerpt
	}
	return text
}

func (e *Error) Unwrap() error { return e.cause }

// Is reports whether target is an Error with the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// From returns the Error in err's chain, or else err as a Failure. err must not be nil.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return New(Failure, "failure", "%w", err)
}
