package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const exampleToken = "the-token-of-the-examples"

// standIn serves, on loopback, what the pages' examples ask of an API and of a model. It gives the means to point them at it.
func standIn(t *testing.T) *strings.Replacer {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/orders/7", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+exampleToken {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"total": 42}`)
	})
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant",`+modelsTurn(request)+`}}],`+
			`"usage":{"prompt_tokens":5,"completion_tokens":5,"total_tokens":10}}`)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return strings.NewReplacer("https://api.example.com", server.URL, "http://localhost:8080", server.URL)
}

func modelsTurn(request []byte) string {
	var chat struct {
		Messages []struct{ Role, Content string }
		Tools    []any
	}
	if json.Unmarshal(request, &chat) != nil || len(chat.Messages) == 0 {
		return `"content":"The request is malformed."`
	}
	switch last := chat.Messages[len(chat.Messages)-1]; {
	case len(chat.Tools) == 0:
		return `"content":"{\"topic\":\"Budget review\",\"hoursAway\":3}"`
	case last.Role == "tool" && strings.Trim(last.Content, "0123456789") == "":
		return `"content":"It starts at ` + last.Content + `."`
	}
	return `"tool_calls":[{"id":"1","type":"function","function":{"name":"later","arguments":"{\"hours\":3}"}}]`
}
