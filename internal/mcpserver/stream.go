package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStream serves one client until it hangs up or the server ends. Each write to out must be atomic, as a file's is.
func (s *Server) ServeStream(in io.Reader, out io.WriteCloser) error {
	messages, sieve := io.Pipe()
	go func() { sieve.CloseWithError(sift(in, sieve, out)) }()
	err := s.connect().Run(s.alive, &mcp.IOTransport{Reader: messages, Writer: out, MaxLineLength: -1})
	if s.alive.Err() == nil {
		return err
	}
	return nil
}

// sift answers the lines that are no messages, at the first of which the SDK would hang up, and so cancel every run.
func sift(in io.Reader, messages, out io.Writer) (err error) {
	const refusal = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"each line must be one JSON-RPC 2.0 message"}}` + "\n"
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRequest)
	for err == nil && lines.Scan() {
		switch line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))); {
		case len(line) == 0:
		case !json.Valid(line):
			_, err = fmt.Fprintf(out, refusal, jsonrpc.CodeParseError)
		case !isMessage(line):
			_, err = fmt.Fprintf(out, refusal, jsonrpc.CodeInvalidRequest)
		default:
			_, err = fmt.Fprintf(messages, "%s\n", line)
		}
	}
	if err != nil {
		return err
	}
	return lines.Err()
}

func isMessage(line []byte) bool {
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil
}
