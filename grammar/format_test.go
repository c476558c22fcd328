package grammar_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
)

func format(t *testing.T, text string) string {
	t.Helper()
	formatted, err := grammar.Format(diag.NewSource("test.effc", []byte(text)))
	if err != nil {
		t.Errorf("cannot format: %v", err)
	}
	return string(formatted)
}

func TestFormat(t *testing.T) {
	for text, want := range map[string]string{
		"val x:L < T >?=f ( 1,-2 , * a ) [ 0 ] !! . b":              "val x: L<T>? = f(1, -2, *a)[0]!!.b",
		"fun<T:A>T . f(g:( T )->B)=g(this)*- -1":                    "fun <T : A> T.f(g: (T) -> B) = g(this) * - -1",
		"class A:B( ){ }":                                           "class A : B() {}",
		"for(i in 1 .. 2)if(a<b)c ++ else{d ;e}":                    "for (i in 1..2) if (a < b) c++ else { d; e }",
		"\n\nf{\n\n\ta  // x  \n\n\n\n/* y */b\n\n}\n\n":            "f {\n    a // x\n\n    /* y */ b\n}",
		"f {\n// only\n}\n  // last":                                "f {\n    // only\n}\n// last",
		"val a = b +\nc +\nd":                                       "val a = b +\n    c +\n    d",
		"a\n.b {\nc\n}\n.d(\ne,\n)":                                 "a\n    .b {\n        c\n    }\n    .d(\n        e,\n    )",
		"if (a &&\nb) {\nc\n}":                                      "if (a &&\n    b) {\n    c\n}",
		"if (a)\nif (b)\nc\nelse\nd":                                "if (a)\n    if (b)\n        c\n    else\n        d",
		"when (a) {\n1,\n2 ->\nb\n}":                                "when (a) {\n    1,\n    2 ->\n        b\n}",
		"fun f()\n{\na\n}":                                          "fun f() {\n    a\n}",
		"if (a) {\nb;\n}\nelse\n{ c; };; // d":                      "if (a) {\n    b\n} else { c } // d",
		"if (a) { b }\nelse // c\n{ d }":                            "if (a) { b }\nelse // c\n{ d }",
		"f();\n{ a };\nwhile (b);\nenum class E { A;\nval c = 1; }": "f();\n{ a };\nwhile (b);\nenum class E { A;\n    val c = 1 }",
		"a;\nb;\n.5": "a\nb\n.5",
		"class A {\n/**\n* D\n*/\n@B\nfun f() =\n1\n}": "class A {\n    /**\n     * D\n     */\n    @B\n    fun f() =\n        1\n}",
		"f(  \"${ a+b }\",\"\"\"\n  x  \n\"\"\")":      "f(\"${ a+b }\", \"\"\"\n  x  \n\"\"\")",
		diag.ByteOrderMark + "#!/bin/effc\r\na\r\nb":   "#!/bin/effc\na\nb",
	} {
		if got := format(t, text); got != want+"\n" {
			t.Errorf("%q gave\n%s\nwant\n%s", text, got, want)
		}
	}
}

func TestFormatRestoresIndentation(t *testing.T) {
	flat := regexp.MustCompile(`(?m)^ +`).ReplaceAllString(tour, "")
	if got, want := format(t, flat), strings.Replace(tour, "}\n    with console", "} with console", 1); got != want {
		t.Error(firstDifference(got, want))
	}
}

func TestFormatRefusesBrokenSource(t *testing.T) {
	_, err := grammar.Format(diag.NewSource("test.effc", []byte("val = 1")))
	if problems, ok := errors.AsType[diag.List](err); !ok || !strings.Contains(problems.Error(), "expected a name") {
		t.Errorf("got %v", err)
	}
}
