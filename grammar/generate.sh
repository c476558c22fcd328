#!/bin/sh
# Regenerates the lexer and parser with ANTLR 4.13.2, which must be on PATH as `antlr4`.
# Usage: generate.sh [DIRECTORY], where DIRECTORY is absolute; the default is gen beside this script.
set -eu
cd "$(dirname "$0")"
out=${1:-gen}

if ! antlr4 | grep -q 'Version 4\.13\.2$'; then
	echo "generate.sh: needs ANTLR 4.13.2 on PATH as antlr4 (conda-forge package antlr)" >&2
	exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
antlr4 -Werror -Dlanguage=Go -package gen -no-listener -no-visitor -o "$work" -lib "$work" EffcLexer.g4 EffcParser.g4

# Each rule ends in a dead `goto` that go vet refuses. It only keeps a label in use, which a guarded one does too.
mkdir -p "$out"
for file in effc_lexer.go effc_parser.go; do
	awk '/goto errorExit \/\/ Trick/ { next } /^errorExit:/ { print "if false { goto errorExit }" } { print }' \
		"$work/$file" | gofmt >"$out/$file"
done
