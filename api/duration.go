package api

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// Duration is a span of time written as 90s, 1h30m or 7d, or as a number of seconds.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	spelled, unit := string(text), time.Duration(1)
	number, inDays := strings.CutSuffix(spelled, "d")
	if _, err := strconv.ParseFloat(number, 64); err == nil && inDays {
		spelled, unit = number+"h", 24
	} else if err == nil {
		spelled += "s"
	}
	span, err := time.ParseDuration(spelled)
	if err != nil || span <= 0 || span > math.MaxInt64/unit {
		return fault.New(fault.Input, "bad_duration", "%q is not a span of time above zero, such as 30s, 2h or 7d", text)
	}
	*d = Duration(span * unit)
	return nil
}

// UnmarshalJSON takes a number of seconds with or without quotes.
func (d *Duration) UnmarshalJSON(text []byte) error { return d.UnmarshalText(bytes.Trim(text, `"`)) }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// limitTime holds a server's clients to its timeout. Zero is no limit.
func (s *Session) limitTime(asked time.Duration) time.Duration {
	most := time.Duration(s.Engine.Config.Server.QueryTimeoutS) * time.Second
	if s.remote() && (asked == 0 || asked > most) {
		return most
	}
	return asked
}
