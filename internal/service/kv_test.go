package service_test

import (
	"encoding/json"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/handlers/kv"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/internal/service/natsstore"
)

const kvScript = `
export fun count() {
    repeat(5) {
        do { val old = kv.get("count") } while (!kv.compareAndSet("count", old, "${(old?.toInt() ?: 0) + 1}"))
    }
}

fun code(write: () -> Unit) = try { write(); "ok" } catch (e: HostError) { e.code }

export fun tour(): List<String> {
    kv.put("a.*", ""); kv.put("a>é", "x".repeat(600_000)); kv.put("gone", "soon")
    return listOf(
        "${kv.get("count")}", "${kv.get("a.*")}|${kv.get("a>é")?.length}|${kv.get("k".repeat(5000))}",
        "${kv.delete("gone")} ${kv.delete("gone")} ${kv.get("gone")}", "${kv.keys()} ${kv.keys("a", "a.*")}",
        code { kv.put("", "x") }, code { kv.put("b", "x".repeat(600_000)) }, code { kv.put("a>é", "y".repeat(600_001)) },
    )
}
`

func TestWorkersShareAKeyValueStore(t *testing.T) {
	onBoth(t, func(r *rig) {
		dir := r.TempDir()
		withKV := func(c *service.Config) {
			provider := kv.Provider(func() (string, error) { return dir, nil })
			if cluster, shared := c.Backend.(*natsstore.Backend); shared {
				provider = kv.SharedProvider(cluster.Table)
			}
			c.Slots, c.Host = 1, append(c.Host, effc.WithProvider("kv", provider))
			c.Contract = r.contract("auto_import: true\nhandlers: {kv: {kv: {quota: 1MiB}}}\nallow: {kv.*: {}}")
		}
		acme, request := r.start(withKV), service.Request{Sources: []effc.Source{{Name: "kv.effc", Text: []byte(kvScript)}}, Entry: "count"}
		r.start(withKV)
		for _, id := range []string{r.submit(acme, request), r.submit(acme, request), r.submit(acme, request)} {
			r.wait(acme, id, effc.StatusOK)
		}
		request.Entry = "tour"
		for tenant, want := range map[string][]string{"acme": {"15", "[a.*, a>é, count] [a>é]"}, "other": {"null", "[a.*, a>é] [a>é]"}} {
			var got []string
			r.must(json.Unmarshal(r.run(r.tenant(acme.Service, tenant), request, effc.StatusOK).Result, &got))
			r.equal(got, []string{want[0], "|600000|null", "true false null", want[1], "invalid_argument", "quota", "ok"})
		}
	})
}
