package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.Dialer;
import io.tideline.broker.peer.PeerIdentity;

/** What both ends of a session run on. */
public record SessionContext(ControlScheduler loop, Dialer dialer, PeerIdentity self) {}
