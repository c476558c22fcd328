package effc_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc"
)

// An actor that sleeps after every call must answer as one that never does.
func TestSleepChangesNothing(t *testing.T) {
	source, err := os.ReadFile("testdata/actors/menagerie.effc")
	succeed(t, err)
	s := newStage(t)
	host := s.host()
	awake, drowsy := s.create(host, "awake", string(source)), s.create(host, "drowsy", string(source))
	s.wantMails("created", "created")
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		call := fmt.Sprintf(`step {"n": %d}`, random.IntN(1000))
		want, err := s.call(awake, call)
		succeed(t, err)
		s.sleep(drowsy)
		s.want(drowsy, call, string(want.Value))
	}
	s.sleep(drowsy)
	before := s.inspect(drowsy).Version
	s.want(drowsy, "identities", "[true,true,true,true,true,true]")
	if s.inspect(drowsy).Version != before {
		t.Error("waking has changed the state")
	}
	s.want(drowsy, `chain {"length": 50000}`, "0")
	s.sleep(drowsy)
	s.want(drowsy, `chain {"length": 0}`, "50000")
	s.wantMails("created", "created")

	s.refused(drowsy, "view", effc.StatusFailed, "are live views of one collection")
	s.refused(drowsy, "order", effc.StatusFailed, "`queues` cannot be stored: it holds a comparator")
	s.refused(drowsy, "cheat", effc.StatusFailed, "`numbers` cannot be stored: it holds a String where an Int belongs")
	s.refused(drowsy, `chain {"length": 50000}`, effc.StatusExhausted, "keep large data with actor.put", effc.WithBudget(func(b *effc.Budget) { b.Message = 1 << 10 }))
}

func TestStateThatCannotBeStoredIsRejected(t *testing.T) {
	host := newStage(t).host()
	for source, fragment := range map[string]string{
		"var f = { 1 }": "`f` is part of the actor's state, and cannot be stored: `() -> Int` is code",
		"fun counter(): () -> Int { var n = 0; return { ++n } }\nval next = counter()":           "`next` is part",
		"fun keeper(): () -> Int { val l = mutableListOf(1); return l::size }\nval f = keeper()": "`f` is part",
		"val all = mutableMapOf<String, Any>()":                                                  "use an exact type, a sealed type or Json",
		"class Job(val run: () -> Unit)\nval jobs = mutableListOf<Job>()":                        "in `Job.run`",
		"var n = 0\nval twice by lazy { n * 2 }":                                                 "`val twice get() = …`",
		"val numbers = generateSequence(1) { it + 1 }.iterator()":                                "`numbers` is part",
		"val parts = listOf(1, mutableListOf(2))":                                                "`parts` is part",
		"var last: Exception? = null":                                                            "store its message",
		"enum class Tally(var n: Int) { A(0) }":                                                  "the entries of `Tally` have state",
		"object Registry { var hook: () -> Unit = {} }":                                          "`Registry` is part",
		"interface Shape\nvar shape: Shape = object : Shape {}":                                  "anonymous class of line 2",
		"var queue = PriorityQueue<Int>(compareBy { -it })":                                      "only a top-level `val`",
		"class Nest<T>(var inner: Nest<List<T>>?)\nvar nest = Nest<Int>(null)":                   "ever larger forms",
		"@import(\"mail\")\nval pattern = Regex(mail.read())":                                    "is code",
	} {
		_, err := host.Compile(t.Context(), "main.effc", []byte(source), effc.AsActor())
		if wantError(t, err, effc.StatusRejected, fragment); effc.AdditionOf(err) != nil {
			t.Errorf("no contract would admit it: %v", err)
		}
	}
}

func TestWhatIsStoredAndWhatIsComputedAgain(t *testing.T) {
	program := compile(t, newStage(t).host(), `@import("mail")
var count = 0
val limit = 10
val limits = listOf(limit, limit * 2)
val pattern = Regex("a+")
val mixed = mapOf("a" to 1, "b" to listOf("two", limit))
val range = 1.0..2.0
val bump = { count++ }
val commands = mapOf("reset" to { count = 0 })
val table by lazy { (1..9).map { it * it } }
val byLength = compareBy<String> { it.length }
object Settings { val retries = 3 }
val retries = Settings.retries
val double get() = count * 2

val items = mutableListOf<Int>()
val seen: List<Int> = items
val atFirst = count + limit
val bumped = bump()
val sender = mail.read()
val noisy = run { println("once"); 1 }
class Token
val token = Token()
object Counter { var n = 0 }
`, effc.AsActor())
	want := strings.Fields("count items seen atFirst bumped sender noisy token Counter")
	if got := program.Manifest().Actor.Stored; !slices.Equal(got, want) {
		t.Errorf("it stores %q, want %q", got, want)
	}
}

const shop = `@import("mail")
enum class Size { S, M }
data class Item(val name: String, val size: Size, val price: Int)
val fee = 1
var count = 0
var note = "keep me"
val items = mutableListOf(Item("pen", Size.M, 3))
var last = items[0]
mail.send("created")
export fun add(): Int { count += fee; return count }
`

func TestUpgrade(t *testing.T) {
	s := newStage(t)
	host := s.host()
	a := s.create(host, "shop", shop)
	s.want(a, "add", "1")
	upgrade := func(edits []string, options ...effc.RunOption) error {
		_, err := a.Upgrade(t.Context(), compile(t, host, strings.NewReplacer(edits...).Replace(shop), effc.AsActor()), options...)
		return err
	}
	before := s.inspect(a)
	for fragment, edits := range map[string][]string{
		"`note` is stored, and the program no longer stores it":   {`var note = "keep me"`, ""},
		"`note` holds a String where the program has an Int":      {`"keep me"`, "7"},
		"`Item.price` is stored, and the program no longer":       {", val price: Int", "", ", 3)", ")"},
		"`Item.tax` is not in the stored state":                   {"Int)", "Int, val tax: Int)", ", 3)", ", 3, 0)"},
		"`Item.size` holds Size.M, which the program does not":    {"S, M", "S, L", "Size.M", "Size.L"},
		"`items` holds a List where the program has a MutableSet": {"mutableListOf", "mutableSetOf", "items[0]", "items.first()"},
		"holds an Item where the program has a Thing":             {"Item", "Thing"},
	} {
		wantError(t, upgrade(edits), effc.StatusInvalid, fragment)
	}
	wantError(t, upgrade([]string{"val fee = 1", "val fee = 1\nvar broken: Int = error(\"no\")"}), effc.StatusFailed, "no")
	if after := s.inspect(a); after.Version != before.Version || after.Program != before.Program {
		t.Errorf("upgrades that failed have changed %+v to %+v", before, after)
	}
	s.want(a, "add", "2")

	second := []string{
		"val fee = 1", "val fee = 10", "S, M", "XS, M, S", `var note = "keep me"`, "var note = 7",
		"val price: Int)", "val price: Double, val tags: MutableList<String> = mutableListOf(), val by: String? = null)", ", 3)", ", 0.5)",
		"var last = items[0]", "var last: Item? = null\nval mails = mail.send(\"upgraded\")\nvar history = listOf(count)",
	}
	succeed(t, upgrade(second, effc.Discarding("note")))
	s.sleep(a)
	s.want(a, "add", "12")
	const want = `{"count":12,"note":7,"items":[{"$class":"Item","$id":2,"name":"pen","size":"M","price":3,"tags":[],"by":null}],` +
		`"last":{"$ref":2},"mails":2,"history":[2]}`
	if got := string(s.inspect(a).State); got != want {
		t.Errorf("the state is\n%s, want\n%s", got, want)
	}
	s.wantMails("created", "upgraded")
}

func TestUpgradeKeepsAlarmsAbleToRing(t *testing.T) {
	s := newStage(t)
	host := s.host()
	a := s.create(host, "c", clerk)
	s.want(a, `later {"entry": "peek", "millis": 3600000, "input": {}}`, "")
	_, err := a.Upgrade(t.Context(), compile(t, host, shop, effc.AsActor()))
	wantError(t, err, effc.StatusInvalid, `the alarm "peek" could not ring`)
}

func TestActorWithTasksHandlersAndChildren(t *testing.T) {
	const source = `effect Ask { fun ask(): Int }
val answer = handle { Ask.ask() + 1 } with Ask { ask() -> resume(41) }
val names = listOf(1, 2).parallelMap { mail.read() + it }
val sent = mutableListOf<Int>()
export fun go(): Int = handle {
    names.parallelMap { actor.put(it, Ask.ask()); mail.read() }.size + answer
} with Ask { ask() -> resume(sent.size) }
export fun later() { async { sent.add(mail.send("later")) } }
export fun child(): String = spawn.run("actor.put(\"k\", 1)", "allow: {actor.put: {}}").error ?: "no error"`
	s := newStage(t)
	host := s.host(withContract(t, "handlers: {spawn: {spawn: {}}}\nauto_import: true\nallow: {actor.*: {}, mail.*: {}, spawn.run: {}}\nbudget: {children: 1}"))
	a := s.create(host, "a", source)
	for range 2 {
		s.want(a, "go", "44")
		s.want(a, "later", "")
		s.want(a, "later", "")
		s.sleep(a)
	}
	if state := string(s.inspect(a).State); state != `{"names":["eve1","eve2"],"sent":[1,2,3,4]}` {
		t.Errorf("the state is %s", state)
	}
	if result, err := s.call(a, "child"); err != nil || !strings.Contains(string(result.Value), "only a call of an actor") {
		t.Errorf("a child used its parent's storage: %s, %v", result.Value, err)
	}
}

func TestPortableActor(t *testing.T) {
	s := newStage(t)
	host := s.host()
	a, err := host.OpenActor(t.Context(), "a", compile(t, host, shop, effc.AsActor(), effc.Portable()))
	succeed(t, err)
	s.want(a, "add", "1")
	s.sleep(a)
	s.want(a, "add", "2")
	s.want(a, "add", "3")
}
