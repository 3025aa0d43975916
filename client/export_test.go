package client

import "time"

func (c *Client) SetSilence(silence time.Duration) { c.silence = silence }
