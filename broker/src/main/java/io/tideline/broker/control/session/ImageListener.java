package io.tideline.broker.control.session;

import io.tideline.metadata.image.ImageChange;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Acts on the cluster's metadata. */
public interface ImageListener {
    /**
     * Called on the control loop, which it must not hold up.
     *
     * <p>The first change is {@linkplain ImageChange#whole() whole}, and comes only once the image holds this process's
     * own registration. That proves the image to be of this node's cluster and no older than this start, so whatever it
     * lacks has been deleted. Later changes come in order, without waiting for earlier futures; several are merged into
     * one when the listener is far behind.
     *
     * @param myNodeEpoch empty while this node is fenced
     * @return completes when clients can rely on the change here; a failure stops the node
     */
    CompletableFuture<Void> apply(ImageChange change, OptionalLong myNodeEpoch);
}
