package mcp

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// firstStatelessVersion is the protocol version from which a server may not call its client.
// It answers with its question instead, and the client repeats the call with the reply.
const firstStatelessVersion = "2026-07-28"

// A question ends a call that needs the client's reply before it can go on.
type question struct {
	id      string
	request sdk.InputRequest
}

func (q *question) Error() string { return "the call needs the client's reply to " + q.id }

// ask gets a reply from the client, in the way of its protocol version: through direct, or by
// returning a *question. The id names the exact question, so no reply can answer another.
func ask[Reply sdk.InputResponse](ctx context.Context, c *call, id string, request sdk.InputRequest, direct func(context.Context) (Reply, error)) (reply Reply, _ error) {
	if c.request.ProtocolVersion() < firstStatelessVersion {
		return direct(ctx)
	}
	given, ok := c.request.Params.InputResponses[id]
	if !ok {
		return reply, &question{id, request}
	}
	if reply, ok = given.(Reply); !ok {
		return reply, fmt.Errorf("the client's reply to %s is of the wrong kind", id)
	}
	return reply, nil
}

// lacksMethod reports whether a client has announced an ability that it does not have.
func lacksMethod(err error) bool {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && refusal.Code == jsonrpc.CodeMethodNotFound
}
