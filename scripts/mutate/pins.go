package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strconv"
	"strings"
)

// removedVariable names, one a line, the pins that the instrumented program leaves out.
const removedVariable = "MUTATE_REMOVED"

// switches is added to each instrumented package.
const switches = `package %s

import (
	"os"
	"slices"
	"strings"
)

func removed(pin string) bool {
	return slices.Contains(strings.Split(os.Getenv("` + removedVariable + `"), "\n"), pin)
}

func lessRemoved[T any](list []T, pins ...string) (kept []T) {
	for i, element := range list {
		if !removed(pins[i]) {
			kept = append(kept, element)
		}
	}
	return kept
}

func unlessRemoved[T any](value T, pin string) (none T) {
	if removed(pin) {
		return none
	}
	return value
}
`

// A source is a Go file in which each pin is being put behind a switch. A pin
// is an element of a list that has one on each line, or the Override of a rule.
type source struct {
	positions  *token.FileSet
	pkg        string
	text       string
	pins       []string
	insertions []insertion
}

type insertion struct {
	offset int
	text   string
}

func instrument(path string) (*source, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &source{positions: token.NewFileSet(), text: string(text)}
	file, err := parser.ParseFile(s.positions, path, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	s.pkg = file.Name.Name
	for _, declaration := range file.Decls {
		s.instrumentDeclaration(declaration)
	}
	if len(s.pins) == 0 {
		return nil, fmt.Errorf("%s holds no pin; name the files that do in scripts/mutate", path)
	}
	slices.SortStableFunc(s.insertions, func(a, b insertion) int { return cmp.Compare(b.offset, a.offset) })
	for _, in := range s.insertions {
		s.text = s.text[:in.offset] + in.text + s.text[in.offset:]
	}
	return s, nil
}

func (s *source) instrumentDeclaration(declaration ast.Decl) {
	var owner string
	for node := range ast.Preorder(declaration) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			owner = node.Name.Name
		case *ast.ValueSpec:
			owner = cmp.Or(owner, node.Names[0].Name)
		case *ast.CallExpr:
			if strings.HasSuffix(s.spelling(node.Fun), ".WithEntries") && s.onePerLine(node.Lparen, node.Args) {
				s.wrap(node.Lparen+1, node.Rparen, "lessRemoved([]string{", "}, "+s.addPins(owner, node.Args)+")...")
			}
		case *ast.CompositeLit:
			s.instrumentLiteral(owner, node)
		}
	}
}

func (s *source) instrumentLiteral(owner string, literal *ast.CompositeLit) {
	if _, isList := literal.Type.(*ast.ArrayType); isList && s.spelling(literal.Type) != "[]Rule" && s.onePerLine(literal.Lbrace, literal.Elts) {
		s.wrap(literal.Pos(), literal.End(), "lessRemoved(", ", "+s.addPins(owner, literal.Elts)+")")
	}
	for _, element := range literal.Elts {
		if field, ok := element.(*ast.KeyValueExpr); ok && s.spelling(field.Key) == "Override" {
			s.wrap(field.Value.Pos(), field.Value.End(), "unlessRemoved(", ", "+s.addPins("override", []ast.Expr{literal})+")")
		}
	}
}

func (s *source) onePerLine(open token.Pos, elements []ast.Expr) bool {
	line := s.positions.Position(open).Line
	for _, element := range elements {
		previous := line
		if line = s.positions.Position(element.Pos()).Line; line == previous {
			return false
		}
	}
	return len(elements) > 0
}

// addPins names each element after the first string in it, and returns the names as arguments.
func (s *source) addPins(owner string, elements []ast.Expr) string {
	var arguments []string
	for _, element := range elements {
		_, text, _ := strings.Cut(s.spelling(element), `"`)
		pin := owner + ":" + text[:max(strings.IndexAny(text, `"= `), 0)]
		s.pins, arguments = append(s.pins, pin), append(arguments, strconv.Quote(pin))
	}
	return strings.Join(arguments, ", ")
}

func (s *source) wrap(from, to token.Pos, before, after string) {
	s.insertions = append(s.insertions, insertion{s.offset(from), before}, insertion{s.offset(to), after})
}

func (s *source) offset(pos token.Pos) int { return s.positions.Position(pos).Offset }

func (s *source) spelling(node ast.Node) string {
	return s.text[s.offset(node.Pos()):s.offset(node.End())]
}
