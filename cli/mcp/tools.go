package mcp

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/internal/config"
)

const (
	runTool          = "run"
	gitTool          = "git"
	terminalSendTool = "terminal_send"
)

// A catalog keeps the tools' descriptions in step with the settings.
type catalog struct {
	server *sdk.Server

	mutex     sync.Mutex
	told      config.Dialect // the dialect of the first descriptions, which a model goes on writing
	described descriptions
}

// dialect returns "" until the tools have been published.
func (c *catalog) dialect() config.Dialect {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.told
}

// publishTools lists the tools anew if their descriptions have changed. The SDK tells the client.
func (s *Server) publishTools(settings *config.Settings) {
	c := &s.catalog
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.told == "" {
		c.told = settings.Shell.Dialect
	}
	described := describe(s.Machine, settings, c.told)
	if described == c.described {
		return
	}
	c.described = described

	reading := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	addTool(s, runTool, described.run, nil, (*call).run)
	addTool(s, gitTool, described.git, nil, (*call).git)
	addTool(s, "job_output", "Returns what a background job has printed since you last asked, and its status. "+
		fmt.Sprintf("With wait, it first waits, by default for up to %s.", usualWait), reading, (*call).jobOutput)
	addTool(s, "job_list", "Lists the background jobs.", reading, (*call).jobList)
	addTool(s, "job_kill", "Ends a background job with all its processes, and returns its last output.", nil, (*call).jobKill)
	addTool(s, "terminal_open", described.terminal, nil, (*call).terminalOpen)
	addTool(s, terminalSendTool, "Runs a command in a terminal, or types to the program that is running there. "+
		fmt.Sprintf("Returns the new output when the command ends or seems to wait for input, by default after at most %s.", usualWait),
		nil, (*call).terminalSend)
	addTool(s, "terminal_close", "Closes a terminal, and ends all its processes.", nil, (*call).terminalClose)
	if s.Plugin {
		s.addPluginTools()
	}
}

func addTool[Arguments any](s *Server, name, description string, annotations *sdk.ToolAnnotations, handle handler[Arguments]) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: annotations, InputSchema: schemaOf[Arguments]()}
	s.catalog.server.AddTool(tool, serving(s, handle))
}

// schemaOf describes a tool's arguments within the subset of JSON Schema that every
// model's API takes: one type a parameter, and properties even if there are none.
func schemaOf[Arguments any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Arguments](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[config.Dialect](): choiceOf(config.Dialects()...),
		reflect.TypeFor[waitGoal]():       choiceOf(untilEnd, untilOutput),
		reflect.TypeFor[milliseconds]():   {Type: "integer"},
	}})
	if err != nil {
		panic(err) // a mistake in one of our own types, which any test finds
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for _, property := range schema.Properties {
		if types := property.Types; len(types) > 0 { // "null" comes first
			property.Type, property.Types = types[len(types)-1], nil
		}
	}
	return schema
}

func choiceOf[Choice ~string](choices ...Choice) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, string(choice))
	}
	return schema
}
