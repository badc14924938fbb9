// Package scc finds the strongly connected components of a graph.
package scc

// Components numbers the components of a graph whose node v has the successors
// targets[starts[v]:starts[v+1]], so that every edge stays in its component or
// goes to a lower one. It returns each node's component, and the nodes in
// ascending order of component. It is Tarjan's algorithm without recursion.
func Components(starts, targets []int32) (component, ordered []int32) {
	const open = -1
	n := len(starts) - 1
	component, ordered = make([]int32, n), make([]int32, 0, n)
	index, low := make([]int32, n), make([]int32, n) // from 1
	type frame struct{ node, edge int32 }
	var path []frame
	var stack []int32
	visited, components := int32(0), int32(0)
	enter := func(v int32) {
		visited++
		index[v], low[v], component[v] = visited, visited, open
		stack, path = append(stack, v), append(path, frame{v, starts[v]})
	}
	for root := range int32(n) {
		if index[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			v := top.node
			if top.edge < starts[v+1] {
				// The edge is looked at again once its target has been visited.
				w := targets[top.edge]
				if index[w] == 0 {
					enter(w)
					continue
				}
				if top.edge++; component[w] == open {
					low[v] = min(low[v], low[w])
				}
				continue
			}
			path = path[:len(path)-1]
			if low[v] < index[v] {
				continue
			}
			for component[v] == open {
				w := stack[len(stack)-1]
				stack, ordered, component[w] = stack[:len(stack)-1], append(ordered, w), components
			}
			components++
		}
	}
	return component, ordered
}
