// Package reality is the reality loop: an inquiry that goes round OBSERVE,
// ENCODE, IMPROVE and VERIFY while it is still learning something, is then
// sealed into the vault, and returns to a person to decide.
//
// It is a loop like any other, under the same controller, lease and bounds. An
// outside agent steps it through an Engine; a drive steps it with a worker.
// Its terms are in ontology/reality.ttl.
package reality

// ToolDescription tells an agent what the reality_loop tool is for.
const ToolDescription = `Keep a disciplined record of an inquiry: MEANING, then OBSERVE, ENCODE, IMPROVE and VERIFY for as long as each round learns something, then SEAL and RETURN to a person.

Start one when the work has three or more phases, when there are unknowns to explore, or when "list" shows a carried-forward loop that matches the task.
Do not start one for a single step, for pure observation, or when one is already active.

Call "record" for what you find and do, and "advance" when a stage is done; each result's "next" says what the stage wants. After VERIFY, the zen margin of that round decides whether there is another. At RETURN, present the findings and stop: only a person accepts or rejects them.`
