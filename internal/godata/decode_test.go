package godata_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/internal/godata"
)

type assorted struct {
	Name     string
	Small    int8
	Large    int64
	Unsigned uint16
	Ratio    float64
	Narrow   float32
	Done     bool
	Bytes    []byte
	When     *time.Time
	Anything any
	Counts   map[string]int
	Number   json.Number
	Tags     []string
	Next     *assorted
	Children []assorted `json:"kids"`
}

func randomObject(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	numbers := []string{"0", "-0", "7", "-128", "128", "1.5", "1e2", "1e39", "9223372036854775807"}
	values := map[string][]string{
		"name": {`""`, `"é\n\ud83d\ude00\ud83d"`, `"plain"`}, "small": numbers, "large": numbers, "unsigned": numbers, "ratio": numbers,
		"narrow": numbers, "done": {"true", "false"}, "bytes": {`"AQI="`}, "when": {`"2020-01-02T03:04:05Z"`},
		"anything": {`[1, {"a": 2.50}]`}, "counts": {`{"a":1}`, `{"b":2}`}, "number": numbers, "tags": {"[]", `["a", null ,"b","c"]`},
		"NAME": {`"loud"`}, "unknown": {"1"}, "next": {"{}"}, "kids": {"[]"},
	}
	if depth > 0 {
		values["next"] = []string{randomObject(random, depth-1)}
		values["kids"] = []string{"[" + randomObject(random, depth-1) + "," + randomObject(random, depth-1) + "]"}
	}
	var members []string
	for range random.IntN(4) {
		key := pick(strings.Fields("name small large unsigned ratio narrow done bytes when anything counts number tags next kids kids NAME unknown")...)
		value := pick(values[key]...)
		if random.IntN(12) == 0 {
			value = pick("null", "null", `"1"`, "[", "true")
		}
		members = append(members, `"`+key+`":`+pick("", " ")+value)
	}
	return "{" + strings.Join(members, pick(",", " , ")) + "}"
}

func TestDecodeAgreesWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		text := randomObject(random, 2)
		var got, want assorted
		reference := json.NewDecoder(strings.NewReader(text))
		reference.UseNumber()
		data := []byte(text)
		err, wantErr := godata.Decode(data, &got), reference.Decode(&want)
		clear(data)
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngave %+v, %v\nwant %+v, %v", text, got, err, want, wantErr)
		}
	}
}

func TestALongListComesBackAsItWent(t *testing.T) {
	sent := make([]string, 5000)
	for i := range sent {
		sent[i] = strings.Repeat(string(rune('!'+i%200)), i%70)
	}
	data, err := godata.Encode(sent)
	var got []string
	if err = errors.Join(err, godata.Decode(data, &got)); err != nil {
		t.Fatal(err)
	}
	if clear(data); !slices.Equal(got, sent) {
		t.Error("the list has changed")
	}
}
