package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
)

type object = map[string]any

// A turn is what a host sent to the model, reduced to what the tests look at.
type turn struct {
	tools  []string
	result string // of the last tool call
	body   string
	reply  chan *toolCall // nil ends the conversation
}

type toolCall struct {
	id, name string
	args     object
}

// An api is one maker's wire format.
type api struct {
	path   string // ends the path of the requests that continue the conversation
	read   func(body []byte) (turn, error)
	events func(*toolCall) []object
}

// A model answers a host with the tool calls that the test gives it, one at a time.
type model struct {
	url     string
	host    *host
	turns   chan turn
	current *turn
	calls   int
}

func (u *user) newModel(format api) *model {
	m := &model{turns: make(chan turn)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || !strings.HasSuffix(r.URL.Path, format.path) {
			http.NotFound(w, r)
			return
		}
		t, err := format.read(body)
		if err != nil {
			u.Errorf("unexpected request: %v\n%s", err, body)
		}
		t.body, t.reply = string(body), make(chan *toolCall, 1)
		select {
		case m.turns <- t:
		case <-u.Context().Done():
		}
		select {
		case call := <-t.reply:
			writeEvents(w, format.events(call))
		case <-u.Context().Done():
		}
	}))
	u.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func writeEvents(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		if event == nil {
			fmt.Fprint(w, "data: [DONE]\n\n")
		} else {
			fmt.Fprintf(w, "data: %s\n\n", toJSON(event))
		}
	}
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// turn returns the request that waits for the model's answer.
func (m *model) turn() *turn {
	m.host.Helper()
	if m.current == nil {
		select {
		case t := <-m.turns:
			m.current = &t
		case <-m.host.exited:
			m.host.Fatal("the host ended before it came back to the model")
		}
	}
	return m.current
}

// begin makes a tool call without waiting for its result.
func (m *model) begin(name string, args object) {
	m.host.Helper()
	m.calls++
	m.turn().reply <- &toolCall{fmt.Sprintf("call_%d", m.calls), name, args}
	m.current = nil
}

// call makes a tool call, and returns the text that the model gets back.
func (m *model) call(name string, args object) string {
	m.host.Helper()
	m.begin(name, args)
	return m.turn().result
}

func (m *model) finish() {
	m.host.Helper()
	m.turn().reply <- nil
	m.current = nil
}

// wantTools checks which of the tools that run commands are on offer.
func (m *model) wantTools(want ...string) {
	m.host.Helper()
	shells := []string{"bash", "cmd", "pwsh", "git", "Bash", "PowerShell", "exec_command", "run_shell_command"}
	got := slices.DeleteFunc(slices.Clone(m.turn().tools), func(name string) bool { return !slices.Contains(shells, name) })
	if slices.Sort(got); !slices.Equal(got, want) {
		m.host.Errorf("the model is offered %q, want %q", got, want)
	}
}

type named struct{ Name string }

// chatAPI is the format that DSH speaks.
func chatAPI() api {
	read := func(body []byte) (t turn, err error) {
		var request struct {
			Tools    []struct{ Function named }
			Messages []struct{ Role, Content string }
		}
		err = json.Unmarshal(body, &request)
		for _, tool := range request.Tools {
			t.tools = append(t.tools, tool.Function.Name)
		}
		for _, message := range request.Messages {
			if message.Role == "tool" {
				t.result = message.Content
			}
		}
		return t, err
	}
	return api{"/chat/completions", read, func(call *toolCall) []object {
		delta, reason := object{"content": "done"}, "stop"
		if call != nil {
			function := object{"name": call.name, "arguments": toJSON(call.args)}
			delta, reason = object{"tool_calls": []object{{"index": 0, "id": call.id, "type": "function", "function": function}}}, "tool_calls"
		}
		return []object{{"choices": []object{{"delta": delta}}}, {"choices": []object{{"delta": object{}, "finish_reason": reason}}}, nil}
	}}
}

// messagesAPI is the format that Claude Code speaks.
func messagesAPI() api {
	read := func(body []byte) (t turn, err error) {
		var request struct {
			Tools    []named
			Messages []struct{ Content any }
		}
		err = json.Unmarshal(body, &request)
		for _, tool := range request.Tools {
			t.tools = append(t.tools, tool.Name)
		}
		for _, message := range request.Messages {
			blocks, _ := message.Content.([]any)
			for _, block := range blocks {
				if block, _ := block.(object); block["type"] == "tool_result" {
					t.result = fmt.Sprint(block["content"])
				}
			}
		}
		return t, err
	}
	return api{"/v1/messages", read, func(call *toolCall) []object {
		block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
		id := "last"
		if call != nil {
			block = object{"type": "tool_use", "id": call.id, "name": call.name, "input": object{}}
			delta, reason, id = object{"type": "input_json_delta", "partial_json": toJSON(call.args)}, "tool_use", call.id
		}
		usage := object{"input_tokens": 1, "output_tokens": 1}
		return []object{
			{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}},
			{"type": "content_block_start", "index": 0, "content_block": block},
			{"type": "content_block_delta", "index": 0, "delta": delta},
			{"type": "content_block_stop", "index": 0},
			{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
			{"type": "message_stop"},
		}
	}}
}

// responsesAPI is the format that Codex speaks. A tool of an MCP server is named "namespace.tool".
func responsesAPI() api {
	read := func(body []byte) (t turn, err error) {
		var request struct {
			Tools []named
			Input []struct{ Output any }
		}
		err = json.Unmarshal(body, &request)
		for _, tool := range request.Tools {
			t.tools = append(t.tools, tool.Name)
		}
		for _, item := range request.Input {
			if item.Output != nil {
				t.result = fmt.Sprint(item.Output)
			}
		}
		return t, err
	}
	return api{"/responses", read, func(call *toolCall) []object {
		item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "done"}}}
		if call != nil {
			item = object{"type": "function_call", "call_id": call.id, "name": call.name, "arguments": toJSON(call.args)}
			if namespace, name, ok := strings.Cut(call.name, "."); ok {
				item["namespace"], item["name"] = namespace, name
			}
		}
		return []object{{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": object{"id": "response"}}}
	}}
}

// generateAPI is the format that Gemini CLI speaks.
func generateAPI() api {
	read := func(body []byte) (t turn, err error) {
		var request struct {
			Tools    []struct{ FunctionDeclarations []named }
			Contents []struct {
				Parts []struct{ FunctionResponse *struct{ Response any } }
			}
		}
		err = json.Unmarshal(body, &request)
		for _, group := range request.Tools {
			for _, tool := range group.FunctionDeclarations {
				t.tools = append(t.tools, tool.Name)
			}
		}
		for _, content := range request.Contents {
			for _, part := range content.Parts {
				if part.FunctionResponse != nil {
					t.result = fmt.Sprint(part.FunctionResponse.Response)
				}
			}
		}
		return t, err
	}
	return api{":streamGenerateContent", read, func(call *toolCall) []object {
		part := object{"text": "done"}
		if call != nil {
			part = object{"functionCall": object{"name": call.name, "args": call.args}}
		}
		return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
	}}
}
