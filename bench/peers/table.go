package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// table is a Markdown table, which prints as nothing while it has no rows.
type table struct {
	caption string
	head    []string
	rows    [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := "\n" + t.caption + "\n\n" + line(t.head) + strings.Repeat("|---", len(t.head)) + "|\n"
	for _, row := range t.rows {
		text += line(row)
	}
	return text
}

// figure shows three significant digits and a unit. Zero is a figure that was not measured.
func figure(value float64, unit string) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'f', max(0, 2-int(math.Floor(math.Log10(value)))), 64) + unit
}

// ceiling says whether a figure stays within its limit.
func ceiling(value, limit float64, unit string) string {
	if value > limit {
		return fmt.Sprintf("at most %g%s: **missed**", limit, unit)
	}
	return fmt.Sprintf("at most %g%s: met", limit, unit)
}

// verdict says whether a ratio reaches its target.
func verdict(ratio, target float64) string {
	switch {
	case ratio == 0:
		return fmt.Sprintf("%g×: not measured", target)
	case ratio < target:
		return fmt.Sprintf("%g×: **missed**", target)
	}
	return fmt.Sprintf("%g×: met", target)
}
