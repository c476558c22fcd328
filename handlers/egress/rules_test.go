package egress

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/effc/effc/effects"
)

// Nothing in this file opens a connection.

var spellings = map[string]string{
	"HTTPS://Api.Example.COM.:443":            "https://api.example.com/",
	"http://a.test:0080/x/./y/../z#part":      "http://a.test/x/z",
	"http://a.test/%7e%41/%2e%2E/b?q=%41 é&r": "http://a.test/b?q=A%20%C3%A9&r",
	"http://a.test/a%2fb/c d/café":            "http://a.test/a%2Fb/c%20d/caf%C3%A9",
	"http://a.test/?p=100%":                   "http://a.test/?p=100%25",
	"http://Bücher.test/../..":                "http://xn--bcher-kva.test/",
	"http://my_host.test:8080/a/":             "http://my_host.test:8080/a/",
	"http://[::FFFF:127.0.0.1]/":              "http://127.0.0.1/",
	"http://[0:0::1]:80/":                     "http://[::1]/",
	"http://a.test/x/..%2fy":                  "",
	"http://a.test/x/..;/y":                   "",
	`http://a.test/x/..\y`:                    "",
	"http://a.test@b.test/":                   "",
	"http://0x7f.1/":                          "",
	"http://2130706433/":                      "",
	"http://127.0.0.01/":                      "",
	"http://[::1%25lo]/":                      "",
	"http://a..test/":                         "",
	"http://a.test:65536/":                    "",
	"http://a.test/\r\nX: y":                  "",
	"file:///tmp/a":                           "",
	"a.test/x":                                "",
}

func TestCanonical(t *testing.T) {
	for given, want := range spellings {
		got := ""
		if target, err := Canonical(given); err == nil {
			got = target.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

// A rule judges the first result, and the request is made from the second.
func FuzzCanonicalIsStable(f *testing.F) {
	for given := range spellings {
		f.Add(given)
	}
	f.Fuzz(func(t *testing.T, given string) {
		once, err := Canonical(given)
		if err != nil {
			return
		}
		if twice, err := Canonical(once.String()); err == nil && twice.String() != once.String() {
			t.Errorf("%q became %q and then %q", given, once, twice)
		}
	})
}

func mustParse(t *testing.T, config Config) rules {
	t.Helper()
	r, err := parseRules(config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWhereRequestsMayGo(t *testing.T) {
	r := mustParse(t, Config{Hosts: []string{"A.test", "https://*.b.test", "c.test:8443", "::1"}, Methods: []string{"get"}, Paths: []string{"/v1", "/é/"}})
	for request, want := range map[string]bool{
		"GET http://a.test/v1": true, "GET https://a.test:9/v1/x?y": true, "GET https://x.y.b.test/é/": true,
		"GET https://c.test:8443/v1": true, "GET http://[::1]/v1": true,
		"POST http://a.test/v1": false, "GET http://a.test/v10": false, "GET http://a.test/v1/../v2": false,
		"GET http://a.test/v1%2Fx": false, "GET http://xa.test/v1": false, "GET http://a.test.c.test/v1": false,
		"GET https://b.test/v1": false, "GET https://xb.test/v1": false, "GET http://x.b.test/v1": false, "GET https://c.test/v1": false,
	} {
		method, address, _ := strings.Cut(request, " ")
		target, err := Canonical(address)
		if err != nil || (r.check(method, target) == nil) != want {
			t.Errorf("%s: want %v (%v)", request, want, err)
		}
	}
}

func TestWhichAddressesMayBeDialled(t *testing.T) {
	r := mustParse(t, Config{Hosts: []string{"*", "localhost:81", "192.168.1.5"}, Private: []string{"10.1.0.0/16"}})
	allowed := []string{"a.test 80 1.2.3.4", "a.test 80 2a00::1", "a.test 80 10.1.2.3", "localhost 81 ::1", "192.168.1.5 80 192.168.1.5"}
	refused := []string{"localhost 80 127.0.0.1", "localhost 81 10.0.0.1", "127.0.0.1 81 127.0.0.1"}
	for address := range strings.FieldsSeq(`127.0.0.1 0.0.0.0 10.2.0.1 172.16.0.1 192.168.1.5 169.254.0.1 100.64.0.1 224.0.0.1
		255.255.255.255 :: ::1 fe80::1%lo fd00::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::1 2001::1`) {
		refused = append(refused, "a.test 80 "+address)
	}
	for want, cases := range map[bool][]string{true: allowed, false: refused} {
		for _, c := range cases {
			if parts := strings.Fields(c); r.mayDial(parts[0], parts[1], netip.MustParseAddr(parts[2])) != want {
				t.Errorf("%s: want %v", c, want)
			}
		}
	}
}

func TestBadSettingsNameTheirPlace(t *testing.T) {
	hosts := []string{"a.test"}
	for _, c := range []struct {
		place  string
		config Config
	}{
		{"hosts 1", Config{Hosts: []string{"a.test", "a.test/v1"}}},
		{"hosts 0", Config{Hosts: []string{"ftp://a.test"}}},
		{"hosts 0", Config{Hosts: []string{"a*.test"}}},
		{"hosts 0", Config{Hosts: []string{""}}},
		{"methods 0", Config{Hosts: hosts, Methods: []string{"CONNECT"}}},
		{"methods", Config{Hosts: hosts, Methods: []string{}}},
		{"paths 0", Config{Hosts: hosts, Paths: []string{"/v1/*"}}},
		{"private 0", Config{Hosts: hosts, Private: []string{"lan"}}},
		{"credentials a.test", Config{Hosts: hosts, Credentials: map[string]Credential{"a.test": {}}}},
		{"credentials https://b.test", Config{Hosts: hosts, Credentials: map[string]Credential{"https://b.test": {}}}},
		{"credentials https://a.test", Config{Hosts: hosts, Credentials: map[string]Credential{"https://a.test": {Bearer: "a\nb"}}}},
	} {
		_, err := New(c.config)
		if bad, ok := errors.AsType[*effects.SettingError](err); !ok || strings.Join(bad.Keys, " ") != c.place {
			t.Errorf("%+v: got %v, want a fault at %s", c.config, err, c.place)
		}
	}
}
