package words

import (
	"strings"
	"sync"
)

// class says how much a word tells about a text's subject.
type class uint8

const (
	content  class = iota
	vague          // searchable, but no concept on its own, nor with others like it
	verb           // searchable, but no part of a concept's name
	frame          // a verb that also frames questions: "explain", "investigate"
	function       // grammar alone
)

const functionWords = `a about above across after again against all already also although always am among an and another any
are aren as at be because been before being below between both but by can cannot could couldn d did didn do does doesn doing
don done down during e each eg either else etc even ever every few for from further g had has have having he her here hers him
his how however i ie if in instead into is isn it its itself just ll m many may me might more most much must my neither no nor not
now of off often on once only onto or other others otherwise our out over own per quite rather re s same shall she should shouldn since
so some still such t than that the their them then there therefore these they this those though through thus to too under unless until
up upon us ve versus very via vs was wasn we well were what when where whether which while who whom whose why will with within without won
would yet you your`

// The lists below match by stem.
const (
	frameWords = `affect approach best compare decide describe determine discuss explain explore figure find happen handle
investigate know learn look mean need please research study summarise summarize survey tell thing understand use want way work`

	verbWords = `accept add allow appear apply assume avoid become begin bring cause check choose come consider contain continue
correspond create define depend enable ensure exist expect follow get give given go got implement improve include indicate introduce
keep let like made make occur pass perform present prevent produce propose provide put receive reduce remain represent require return run
say see seem send show shown specify support take try turn written`

	vagueWords = `able actual additional available bad base basic better big bug call case certain change code common complete correct
cost current custom data default detail different directory doc document documentation easy empty entire error example extra fail
failure false feature field file final first following form full function general github good great guide high http https important
information initial input install installation instance invalid issue item kind language large last later latest level library
license line list long low main method multiple name necessary new next nil non note number object old one option optional order
original output overview package page paper parameter part particular performance place point possible previous problem process
program project pull quick readme real reference related release repository request result right risk second section set several
similar simple single size small source special specific standard start step string struct system test three time tool top total
true two type underlying usage user valid value variable various version whole zero`

	remedyWords = `address alleviate avoid combat cure eliminate fix mitigate prevent reduce remedy repair resolve solve tackle tolerate`
)

type lexicon struct {
	function map[string]bool
	byStem   map[string]class
	remedy   map[string]bool
}

var lists = sync.OnceValue(func() lexicon {
	l := lexicon{map[string]bool{}, map[string]class{}, map[string]bool{}}
	for w := range strings.FieldsSeq(functionWords) {
		l.function[w] = true
	}
	for c, list := range []string{vague: vagueWords, verb: verbWords, frame: frameWords} {
		for w := range strings.FieldsSeq(list) {
			l.byStem[stem(w)] = class(c)
		}
	}
	for w := range strings.FieldsSeq(remedyWords) {
		l.remedy[stem(w)] = true
	}
	return l
})

func classOf(lower string) class {
	if lists().function[lower] {
		return function
	}
	return lists().byStem[stem(lower)]
}
