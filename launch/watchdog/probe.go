package watchdog

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"shellgate/internal/redact"
)

// HTTPProbe returns a probe that requests a URL, through no proxy and on a new
// connection each time. The question is only whether the host still reacts: an
// error status, a redirect, an untrusted certificate and a reply in the other
// scheme are all answers.
func HTTPProbe(address string, timeout time.Duration) (func(context.Context) error, error) {
	target, err := url.Parse(address)
	if err != nil || !isHTTP(target) {
		return nil, fmt.Errorf("%q is not an http or https URL; give one such as http://127.0.0.1:3080/", redact.Secrets(address))
	}
	transport := &http.Transport{DisableKeepAlives: true}
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer from %s within %s", target.Host, timeout))
		defer cancel()
		request := &http.Request{Method: http.MethodGet, URL: target, Header: http.Header{"User-Agent": {"shellgate-watch"}}}
		response, err := transport.RoundTrip(request.WithContext(ctx))
		if err == nil {
			_ = response.Body.Close() // the status line was the answer
			return nil
		}
		if errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError)) {
			return nil
		}
		return err
	}, nil
}

func isHTTP(target *url.URL) bool {
	_, portErr := strconv.ParseUint(cmp.Or(target.Port(), "80"), 10, 16)
	return portErr == nil && target.Host != "" && (target.Scheme == "http" || target.Scheme == "https")
}
