package s3

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"github.com/minio/minio-go/v7/pkg/signer"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

const (
	attempts       = 3
	answerTimeout  = 30 * time.Second
	requestTimeout = 10 * time.Minute
	// parallel is the number of missing keys that are checked at once.
	parallel = 8
)

func newClient() *http.Client {
	return &http.Client{
		Timeout: requestTimeout,
		// A signature is for one address, and a session token for one host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			DialContext:           (&net.Dialer{Timeout: answerTimeout}).DialContext,
			TLSHandshakeTimeout:   answerTimeout,
			ResponseHeaderTimeout: answerTimeout,
			MaxIdleConnsPerHost:   2 * parallel,
			IdleConnTimeout:       time.Minute,
			// The size in a stamp is that of the stored bytes.
			DisableCompression: true,
		},
	}
}

// request is a call on a key, or on the bucket if the key is empty.
type request struct {
	method, key string
	query       url.Values
	ifMatch     string
	// body and ifAbsent are for a PUT.
	body     []byte
	ifAbsent bool
}

type response struct {
	header http.Header
	size   int64
	body   []byte
}

// refusal is an answer other than 200. It keeps the store's code but not its
// message, which may quote the access key.
type refusal struct {
	status       int
	code, region string
}

func (r *refusal) Error() string {
	remedy := "check the endpoint, the region and the bucket's name"
	switch {
	case r.code == "InvalidObjectState":
		remedy = "restore the object from its archive storage class"
	case r.code == "RequestTimeTooSkewed":
		remedy = "set this machine's clock"
	case r.code == "NoSuchKey":
		remedy = "it was removed after the listing, so refresh again"
	case r.status == http.StatusForbidden, r.status == http.StatusUnauthorized, r.code == "ExpiredToken":
		remedy = "check the AWS credentials, which need s3:ListBucket and s3:GetObject, and for workers also s3:PutObject and s3:DeleteObject"
	case r.passing():
		remedy = "try again later"
	}
	return fmt.Sprintf("the store answered %d %s; %s", r.status, cmp.Or(r.code, http.StatusText(r.status)), remedy)
}

func (r *refusal) passing() bool {
	return r.status >= 500 || r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout
}

func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return 0
}

// do makes a request, again if the fault may pass or the bucket turns out to be
// in another region.
func (b *Bucket) do(ctx context.Context, r request) (response, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = b.firstPause, 4
	return backoff.Retry(ctx, func() (response, error) {
		signed, region, err := b.sign(ctx, r)
		if err != nil {
			return response{}, backoff.Permanent(err)
		}
		res, err := b.send(signed)
		switch refused, ok := errors.AsType[*refusal](err); {
		case errors.Is(err, upstream.ErrTooLarge):
			err = backoff.Permanent(err)
		case !ok || refused.passing():
		case isWord(refused.region) && refused.region != region:
			b.mu.Lock()
			b.region = refused.region
			b.mu.Unlock()
		default:
			err = backoff.Permanent(err)
		}
		return res, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(attempts*requestTimeout))
}

func (b *Bucket) sign(ctx context.Context, r request) (signed *http.Request, region string, err error) {
	keys, err := b.keys.get(ctx)
	if err != nil {
		return nil, "", err
	}
	b.mu.Lock()
	region = b.region
	b.mu.Unlock()
	address := b.address(region, r.key)
	address.RawQuery = s3utils.QueryEncode(r.query)
	req, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, "", err
	}
	req.Header.Set("User-Agent", "graph-sync")
	req.Header.Set("X-Amz-Content-Sha256", fact.Digest(r.body))
	if r.ifAbsent {
		req.Header.Set("If-None-Match", "*")
	}
	if r.ifMatch != "" {
		req.Header.Set("If-Match", `"`+r.ifMatch+`"`)
	}
	return signer.SignV4(*req, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, region), region, nil
}

func (b *Bucket) address(region, key string) url.URL {
	u := url.URL{Scheme: "https", Host: "s3." + region + ".amazonaws.com", Path: "/" + b.name + "/" + key}
	if strings.HasPrefix(region, "cn-") {
		u.Host += ".cn"
	}
	if b.endpoint != nil {
		u.Scheme, u.Host, u.Path = b.endpoint.Scheme, b.endpoint.Host, b.endpoint.Path+u.Path
	} else if !strings.Contains(b.name, ".") && s3utils.CheckValidBucketNameStrict(b.name) == nil {
		// AWS's certificate covers one label, so a name with a dot stays in the path.
		u.Host, u.Path = b.name+"."+u.Host, "/"+key
	}
	u.RawPath = s3utils.EncodePath(u.Path)
	return u
}

func (b *Bucket) send(req *http.Request) (response, error) {
	res, err := b.client.Do(req)
	if err != nil {
		return response{}, fmt.Errorf("no answer from %s (%w); check the endpoint and the network", req.URL.Host, errors.Unwrap(err))
	}
	defer func() { _ = res.Body.Close() }()
	if res.StatusCode != http.StatusOK && (req.Method != http.MethodDelete || res.StatusCode != http.StatusNoContent) {
		var detail struct{ Code, Region string }
		_ = xml.NewDecoder(io.LimitReader(res.Body, 64<<10)).Decode(&detail) // the status is enough
		if !isWord(detail.Code) {
			detail.Code = ""
		}
		return response{}, &refusal{res.StatusCode, detail.Code, cmp.Or(res.Header.Get("X-Amz-Bucket-Region"), detail.Region)}
	}
	if req.Method == http.MethodHead {
		return response{header: res.Header, size: res.ContentLength}, nil
	}
	if res.ContentLength > fact.MaxFileBytes {
		return response{}, upstream.ErrTooLarge
	}
	body, err := upstream.ReadBounded(res.Body)
	if err != nil && !errors.Is(err, upstream.ErrTooLarge) {
		err = fmt.Errorf("the answer from %s was cut off (%w); try again later", req.URL.Host, err)
	}
	return response{res.Header, int64(len(body)), body}, err
}
