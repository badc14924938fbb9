package api

import (
	"math"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

// listPage is how many entries of a list an MCP client gets when it does not say.
const listPage = 200

// Page selects part of a list.
type Page struct {
	Limit  *int `json:"limit,omitempty" help:"The most entries to return; by default all, and 200 over MCP."`
	Offset int  `json:"offset,omitempty" help:"How many entries to skip: the next_offset of the page before."`
}

// More says where the next page begins, if there is one.
type More struct {
	NextOffset int `json:"next_offset,omitempty" help:"Present when there is more: ask again with this offset."`
}

func (s *Session) pageSize(limit *int) (int, error) {
	switch {
	case limit == nil && s.origin == MCP:
		return listPage, nil
	case limit == nil:
		return math.MaxInt32 - 1, nil
	case *limit < 1:
		return 0, fault.New(fault.Input, "invalid_limit", "limit is %d", *limit).WithFix("give 1 or more")
	}
	return min(*limit, math.MaxInt32-1), nil
}

func checkOffset(offset int) error {
	if offset < 0 {
		return fault.New(fault.Input, "invalid_limit", "offset is %d", offset).WithFix("give 0 or more")
	}
	return nil
}

// paged returns the part of a list that was asked for. It is never nil, which JSON would spell null.
func paged[T any](s *Session, page Page, list []T) ([]T, More, error) {
	size, err := s.pageSize(page.Limit)
	if err == nil {
		err = checkOffset(page.Offset)
	}
	if err != nil {
		return nil, More{}, err
	}
	var more More
	if list = list[min(page.Offset, len(list)):]; len(list) > size {
		list, more.NextOffset = list[:size], page.Offset+size
	}
	return append([]T{}, list...), more, nil
}
