package opencode

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"regroup/harness"
)

const (
	limitReason = "hit a usage limit"
	// longestBackOff is more than OpenCode waits between tries of its own accord.
	longestBackOff = time.Minute
)

// failure is an error that ended a turn.
type failure struct {
	At    int64     `json:"at"`
	Error turnError `json:"error"`
}

type turnError struct {
	Name string `json:"name"`
	Data struct {
		Status  int               `json:"statusCode"`
		Message string            `json:"message"`
		Body    string            `json:"responseBody"`
		Headers map[string]string `json:"responseHeaders"`
	} `json:"data"`
}

// explain sets the state that a failure leaves an agent in. The provider's words stay out: they may quote a key.
func (f failure) explain(live *harness.Live) {
	data := f.Error.Data
	switch {
	case f.Error.Name == "ProviderAuthError" || data.Status == http.StatusUnauthorized:
		live.State, live.LoginError, live.Reason = harness.NeedsYou, true, "has a login that the provider refuses (/connect renews it)"
	case data.Status == http.StatusTooManyRequests || data.Status == http.StatusPaymentRequired || namesQuota(data.Message):
		live.State, live.Reason = harness.Limited, limitReason
		if at := gjson.Get(data.Body, "error.resets_at").Int(); at > 0 {
			live.ResetAt = time.Unix(at, 0)
		} else if seconds, err := strconv.Atoi(data.Headers["retry-after"]); err == nil {
			live.ResetAt = time.UnixMilli(f.At).Add(time.Duration(seconds) * time.Second)
		}
	}
}

// waitsOutLimit tells a usage limit from a rate limit or an outage that the next try may get past.
func waitsOutLimit(message string, wait time.Duration) bool {
	return namesQuota(message) || wait > longestBackOff && mentions(message, "limit", "too many requests")
}

func namesQuota(message string) bool {
	return mentions(message, "usage limit", "usage exceeded", "quota", "credit balance", "insufficient balance", "insufficient credits")
}

func mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}
