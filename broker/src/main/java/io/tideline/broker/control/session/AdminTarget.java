package io.tideline.broker.control.session;

import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.VoterChange;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.DescribeQuorumResponse;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What an {@link AdminCall} can ask of the active controller. Used on the control loop. */
interface AdminTarget {
    Controller controller();

    /** Completes when the change has been refused or called off or, with no refusal, made. */
    CompletableFuture<Optional<Refusal>> changeVoters(VoterChange request);

    CompletableFuture<DescribeQuorumResponse> describeQuorum();
}
