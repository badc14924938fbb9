// Package research turns what the graph knows into work. It ingests sources,
// finds the passages that answer a question, and spawns a topic, with its proof,
// wherever a gap query finds something missing from the closure.
//
// Text from sources is data throughout: it reaches queries as bound terms and
// prompts inside fences, and is never stored as an axiom or read as control state.
package research
