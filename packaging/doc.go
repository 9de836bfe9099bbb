// Package packaging holds the scripts that make Regroup's packages, and the tests that install them.
package packaging
