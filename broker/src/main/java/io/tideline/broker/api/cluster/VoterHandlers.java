package io.tideline.broker.api.cluster;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.QuorumDescription;
import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AddRaftVoterRequest;
import io.tideline.protocol.message.AddRaftVoterResponse;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeQuorumRequest;
import io.tideline.protocol.message.DescribeQuorumResponse;
import io.tideline.protocol.message.RemoveRaftVoterRequest;
import io.tideline.protocol.message.RemoveRaftVoterResponse;
import java.time.Duration;
import java.util.List;

/** Passes questions about the voters, and changes of them, to the controller. A voter is named by its node id alone. */
final class VoterHandlers {
    /** Shorter than a client's own patience, so that it hears why there is no answer. */
    private static final Duration DESCRIBE_TIMEOUT = Duration.ofSeconds(10);

    private final ControlPlane control;

    VoterHandlers(ControlPlane control) {
        this.control = control;
    }

    void add(AddRaftVoterRequest request, Exchange<AddRaftVoterResponse> exchange) {
        AsyncResponses.respond(
                control.forward(
                        Apis.ADD_RAFT_VOTER,
                        // A client that need not wait for the commit loses nothing by it.
                        new AddRaftVoterRequest(
                                request.clusterId(),
                                request.timeoutMs(),
                                request.voterId(),
                                request.voterDirectoryId(),
                                request.listeners(),
                                true),
                        1,
                        why -> new AddRaftVoterResponse(0, why.error().code(), why.message()),
                        AsyncResponses.timeout(request.timeoutMs())),
                exchange);
    }

    void remove(RemoveRaftVoterRequest request, Exchange<RemoveRaftVoterResponse> exchange) {
        AsyncResponses.respond(
                control.forward(
                        Apis.REMOVE_RAFT_VOTER,
                        request,
                        1,
                        why -> new RemoveRaftVoterResponse(0, why.error().code(), why.message()),
                        AsyncResponses.DEFAULT_TIMEOUT),
                exchange);
    }

    void describe(DescribeQuorumRequest request, Exchange<DescribeQuorumResponse> exchange) {
        if (!request.equals(QuorumDescription.REQUEST)) {
            exchange.respond(undescribed(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                    "The only quorum is that of partition 0 of '%s'.".formatted(QuorumDescription.TOPIC)));
            return;
        }
        AsyncResponses.respond(
                control.forward(
                        Apis.DESCRIBE_QUORUM,
                        request,
                        1,
                        why -> undescribed(
                                why.error(),
                                "No controller has answered. Check that most voters are up, and try again."),
                        DESCRIBE_TIMEOUT),
                exchange);
    }

    private static DescribeQuorumResponse undescribed(ErrorCode error, String message) {
        return new DescribeQuorumResponse(error.code(), message, List.of(), List.of());
    }
}
