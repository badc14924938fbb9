package words

import (
	"slices"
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
	frameWords = `affect approach best compare decide describe discuss explain explore figure find happen handle
investigate know learn look mean need please react research study summarise summarize survey tell thing treat understand use want way work`

	verbWords = `accept achieve add allow appear apply arise assume avoid become begin behave bring came cause check choose chosen come
consider contain continue correspond cover create define deliver depend detect differ done enable enforce ensure exist expect
follow found gave get give given go gone got held implement improve include indicate introduce involve keep kept known
let like made make obtain occur pass perform present prevent produce propose provide put reach receive reduce remain
recognise recognize represent require return run say see seem seen send sent show shown specify support take taken told took try turn
went written`

	// Talk is rare in code and manuals, yet says little of what a question is about.
	talkWords = `actually advise afterwards ahead alive almost alone along apart appropriate around arrive ask attempt automatically away
behind believe beside beyond bigger biggest bother brought built busy buy care carry catch caught cheap clear clever come
completely correctly currently deal decent deep difficult directly disappear easier easily effect effectively efficient efficiently
enough entirely eventually everyone everything exactly exceed expensive explicitly fall far faster fastest feel fell fewer fill
finally fine finish fit forever forget forgot frequently fresh fully gather generally gracefully grow grew guess hand hard hardly
harder hear heavy help higher hold hope huge idea imagine immediately incoming inside intend larger largest lately learn least leave
less lie likely live longer lose lost lot manually matter maybe meant meanwhile meet mid middle mind mistake mostly nearly
necessarily nice nobody normally nothing notice obvious offer okay older oneself outgoing outside overall partly past perhaps
periodically play possibly practice prefer presumably pretty probably proper properly purpose quickly quietly ran really reason
recently recommend regardless reliably rely remember repeatedly respond restrict roughly safely seek sense shorter silently simply
sit situation slower slowly smaller smallest somebody somehow someone something sometimes somewhere soon speak spend spent stand stay
stick stuck stuff succeed successfully suddenly suitable suppose sure talk teach think thought throw tiny today together tomorrow
towards trouble truly typical typically unexpected unexpectedly unusual useful usual usually walk whenever whereas wherever wish
wonder worry worse worst worth wrong yourself`

	vagueWords = `able actual additional api argument array available back backward bad base basic better big bit bool boolean bound break
bug business byte call case certain change child code common compatibility complete compute concept content context
convenience core correct cost count creation ctx current custom data default detail different directory doc document
documentation easy element empty end endian entire entry error event example explanation extra fail failure fall false
fast feature field file final first flag following form forward full func function general github good great guide
header high hit http https human immediate important information initial input install installation instance int integer
interface internal invalid issue item key kind language large last later latest length level library license line list
little logic long low lower main management maximum message method minimum mode move multiple name necessary never new
next nil non normal note number object offset old one operation option optional order original output overview package
page pair paper parameter parent part particular path performance place point pointer possible previous problem process
program project public pull quick raw readable readme real reference related release repository request response result
right risk safe second section set several side similar simple single size slice small source special specific standard
start state step stop string struct system tag test text three time tool top total true two type underlying unit upper
usage user valid value variable various version whole zero`

	remedyWords = `address alleviate avoid combat cure eliminate fix mitigate prevent reduce remedy repair resolve solve tackle tolerate`

	// Each line has words that stand for one another in technical text, and the short forms that code has for them.
	kindredWords = `acknowledge ack
address addr
admit admission
allocate alloc
argument arg parameter param
attribute attr
authenticate auth authn
authorize authorise authz
buffer buf
calculate compute calc
cancel abort
certificate cert
channel chan
check verify validate
choose chosen select pick
clean cleanup purge prune
command cmd
compare comparison cmp
concurrent parallel
configure config cfg conf setting
connect conn
constant const
context ctx
convert conversion
database db
decode unmarshal deserialize parse
delete deletion remove removal drop
dependency dep
detect recognise recognize
deterministic determinism nondeterministic nondeterminism
directory dir folder
disable suppress
duplicate twice dup dedup deduplicate uniq unique
encode marshal serialize serialise
environment env
error err
evaluate eval
exclude exclusion ignore skip
execute exec
expire expiry expiration ttl
expression expr
fail failure
find found locate lookup search
function func
identifier id ident
index idx indices
initialize initialise init
length len
maximum max
message msg
minimum min
negotiate renegotiate
number num
object obj
option opt
package pkg
permit permission
previous prev
recover recovery
reference ref
register registration registry
repository repo
request req
restrict limit
retransmit retransmission resend rtx
resolve resolution
response resp
revision rev
source src
split fragment
submit submission
transmit transmission
statement stmt
statistics stats
persist save
synchronize synchronise sync
temporary temp tmp
throttle ratelimit
timeout deadline
transaction tx txn
variable var
write written`
)

type lexicon struct {
	function map[string]bool
	byStem   map[string]class
	remedy   map[string]bool
	kindred  map[string][]string
}

var lists = sync.OnceValue(func() lexicon {
	l := lexicon{map[string]bool{}, map[string]class{}, map[string]bool{}, map[string][]string{}}
	for w := range strings.FieldsSeq(functionWords) {
		l.function[w] = true
	}
	for c, list := range []string{vague: vagueWords, verb: talkWords + " " + verbWords, frame: frameWords} {
		for w := range strings.FieldsSeq(list) {
			l.byStem[stem(w)] = class(c)
		}
	}
	for w := range strings.FieldsSeq(remedyWords) {
		l.remedy[stem(w)] = true
	}
	for line := range strings.Lines(kindredWords) {
		var stems []string
		for w := range strings.FieldsSeq(line) {
			stems = append(stems, stem(w))
		}
		for _, one := range stems {
			l.kindred[one] = slices.DeleteFunc(slices.Compact(slices.Clone(stems)), func(other string) bool { return other == one })
		}
	}
	return l
})

// Kindred returns the stems that a text may have in place of the given one.
func Kindred(stem string) []string { return lists().kindred[stem] }

// Commonplace reports whether a stem is of a word that any technical text may use.
func Commonplace(stem string) bool { return lists().byStem[stem] != content }

// Incidental reports whether a stem is of an everyday verb or of talk, for which an answer may well have another.
func Incidental(stem string) bool { return lists().byStem[stem] >= verb }

func classOf(lower, stem string) class {
	if lists().function[lower] {
		return function
	}
	return lists().byStem[stem]
}
