package effc_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc"
)

const guardedMail = `auto_import: true
allow:
  actor.*: {}
  mail.read: {gives: [untrusted]}
  mail.send: {not_from: {to: [untrusted]}}
`

// secretary keeps what it has read apart from whom it writes to.
const secretary = `val seen = mutableListOf<String>()
val contacts = mutableListOf("ada")
export fun read() { seen.add(mail.read()) }
export fun last(): String? = seen.lastOrNull()
export fun write() { for (contact in contacts) mail.send(contact) }
export fun meet(who: String) { contacts.add(who) }
export fun remark(who: String) { seen.add(who) }
export fun forward(to: String, entry: String) = actor.send(to, entry, mapOf("who" to seen.last()))
`

func TestLabelsCrossAnActorsCalls(t *testing.T) {
	host := newStage(t).host(withContract(t, guardedMail))
	for _, source := range []string{
		"var to = \"ada\"\nexport fun write() = mail.send(to)\nexport fun read() { to = mail.read() }",
		"val a = mutableListOf(\"ada\")\nval b = a\nexport fun write() = mail.send(b[0])\nexport fun read() { a[0] = mail.read() }",
		"object Book { var to = \"ada\" }\nexport fun write() = mail.send(Book.to)\nexport fun read() { if (mail.read() == \"\") Book.to = \"bob\" }",
		"export fun write() = mail.send(actor.get<String>(\"to\")!!)\nexport fun read() = actor.put(\"to\", mail.read())",
	} {
		_, err := host.Compile(t.Context(), "main.effc", []byte(source), effc.AsActor())
		wantError(t, err, effc.StatusRejected, "`to` of mail.send may depend on `untrusted` data")
	}
}

func TestLabelsStayWithStateAndMessages(t *testing.T) {
	s := newStage(t)
	first := s.host(withContract(t, guardedMail))
	a, b := s.create(first, "a", secretary), s.create(first, "b", secretary)
	s.want(a, "read", "")
	s.want(a, `forward {"to": "b", "entry": "meet"}`, "")
	s.want(a, `forward {"to": "b", "entry": "remark"}`, "")
	s.untilState(b, `{"seen":["eve"],"contacts":["ada"]}`)
	if failures := s.inspect(b).Failures; len(failures) != 1 || failures[0].Status != effc.StatusRejected {
		t.Errorf("%+v", failures)
	}
	s.refused(b, `meet {"who": "bob"}`, effc.StatusRejected, "untrusted", effc.InSession(first.NewSession("untrusted")))
	s.want(b, "write", "")
	s.wantMails("ada")
	succeed(t, first.Close())

	// Not even a host without labels drops them.
	second := s.host(withContract(t, "auto_import: true\nallow: {actor.*: {}, mail.*: {}}"))
	for _, name := range []string{"a", "b"} {
		session := second.NewSession()
		if s.want(second.Actor(name), "last", `"eve"`, effc.InSession(session)); !slices.Equal(session.Labels(), []string{"untrusted"}) {
			t.Errorf("the answer of %s has the labels %v", name, session.Labels())
		}
	}
}

func TestUpgradeLaundersNoLabel(t *testing.T) {
	s := newStage(t)
	host := s.host(withContract(t, guardedMail))
	upgrade := func(a *effc.Actor, source string) error {
		_, err := a.Upgrade(t.Context(), compile(t, host, source, effc.AsActor()))
		return err
	}
	const lists = "val seen = mutableListOf<String>()\nval contacts = mutableListOf(\"ada\")\n"
	a := s.create(host, "a", secretary)
	s.want(a, "read", "")
	wantError(t, upgrade(a, lists+"export fun write() { for (who in seen) mail.send(who) }"), effc.StatusRejected, "`seen` was stored with it")
	succeed(t, upgrade(a, secretary+"export fun count() = seen.size"))
	s.want(a, "write", "")

	// The old program has made two variables one list, which the new one cannot tell.
	aliased := s.create(host, "aliased", strings.Replace(lists, `mutableListOf("ada")`, "seen", 1))
	wantError(t, upgrade(aliased, secretary), effc.StatusRejected, "may depend on `untrusted` data")

	stored := s.create(host, "stored", `export fun read() = actor.put("to", mail.read())`)
	s.want(stored, "read", "")
	succeed(t, upgrade(stored, `export fun write() = mail.send(actor.get<String>("to")!!)`))
	s.refused(stored, "write", effc.StatusDenied, "withheld")
	s.wantMails("ada")
}

func TestMarksOutlastACallThatChangedNothing(t *testing.T) {
	s := newStage(t)
	host := s.host(withContract(t, `auto_import: true
allow:
  mail.read: {gives: [private]}
  mail.send: {not_after: [private], unless: args.to == "me"}
`))
	a := s.create(host, "a", `var guessed = false
export fun guess(name: String) { guessed = true; check(mail.read() == name) }
export fun tell() = mail.send(if (guessed) "yes" else "no")`)
	s.want(a, "tell", "1")
	s.refused(a, `guess {"name": "bob"}`, effc.StatusFailed, "Check failed")
	s.refused(a, "tell", effc.StatusDenied, "it comes after `private` data")
}

func TestInspectWithholdsWhatAResultMust(t *testing.T) {
	s := newStage(t)
	host := s.host(withContract(t, "auto_import: true\nallow: {mail.read: {gives: [private]}}\nresult: {not_after: [private]}"))
	if info := s.inspect(s.create(host, "a", "val secret = mail.read()")); !info.Withheld || info.State != nil {
		t.Errorf("%+v", info)
	}
}
