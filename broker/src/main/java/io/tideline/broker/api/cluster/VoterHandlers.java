package io.tideline.broker.api.cluster;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.control.session.QuorumDescription;
import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AddRaftVoterRequest;
import io.tideline.protocol.message.AddRaftVoterResponse;
import io.tideline.protocol.message.DescribeQuorumRequest;
import io.tideline.protocol.message.DescribeQuorumResponse;
import java.time.Duration;
import java.util.List;

/** Checks DescribeQuorum and AddRaftVoter, and forwards them to the controller. A voter is named by its node id alone. */
final class VoterHandlers {
    /** Shorter than a client's own timeout, so that it hears why there is no answer. */
    private static final Duration DESCRIBE_TIMEOUT = Duration.ofSeconds(10);

    private final ControlPlane control;

    VoterHandlers(ControlPlane control) {
        this.control = control;
    }

    void add(AddRaftVoterRequest request, Exchange<AddRaftVoterResponse> exchange) {
        // A client that need not wait for the commit loses nothing by it.
        AddRaftVoterRequest awaitingCommit = new AddRaftVoterRequest(
                request.clusterId(),
                request.timeoutMs(),
                request.voterId(),
                request.voterDirectoryId(),
                request.listeners(),
                true);
        AsyncResponses.respond(
                control.forward(AdminCalls.ADD_RAFT_VOTER, awaitingCommit, AsyncResponses.timeout(request.timeoutMs())),
                exchange);
    }

    void describe(DescribeQuorumRequest request, Exchange<DescribeQuorumResponse> exchange) {
        if (!request.equals(QuorumDescription.REQUEST)) {
            exchange.respond(new DescribeQuorumResponse(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION.code(),
                    "The only quorum is that of partition 0 of '%s'.".formatted(QuorumDescription.TOPIC),
                    List.of(),
                    List.of()));
            return;
        }
        AsyncResponses.respond(control.forward(AdminCalls.DESCRIBE_QUORUM, request, DESCRIBE_TIMEOUT), exchange);
    }
}
