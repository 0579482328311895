package io.tideline.broker.control.session;

import io.tideline.metadata.clock.ClockReport;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.controller.Registration;
import io.tideline.metadata.controller.RegistrationResult;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.StoredEndpoints;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * Converts registrations, clock reports, replica reports and ISR proposals to and from a session's messages. Enums are
 * matched by name.
 */
final class ReportCodec {
    private ReportCodec() {}

    static NodeMessage encode(Registration registration) {
        FolderHistory history = registration.history();
        return NodeMessage.newBuilder()
                .setRegister(RegisterCall.newBuilder()
                        .setClusterId(registration.clusterId())
                        .addAllIncarnations(
                                history.incarnations().stream().map(Ids::encode).toList())
                        .setCondition(RegisterCall.Condition.valueOf(
                                history.condition().name()))
                        .setLastImageVersion(history.lastImageVersion())
                        .setSeated(registration.seated())
                        .setRack(registration.rack())
                        .putAllClientAddresses(StoredEndpoints.encode(registration.clientEndpoints()))
                        .setPeerAddress(StoredEndpoints.encode(registration.peerEndpoint())))
                .build();
    }

    static Registration decode(
            int nodeId, UUID incarnation, RunningRelease running, Capacity capacity, RegisterCall call) {
        // A condition that this release does not know is taken for the worst.
        FolderHistory.Condition condition = call.getCondition() == RegisterCall.Condition.UNRECOGNIZED
                ? FolderHistory.Condition.LOST
                : FolderHistory.Condition.valueOf(call.getCondition().name());
        return new Registration(
                nodeId,
                call.getClusterId(),
                incarnation,
                new FolderHistory(
                        call.getIncarnationsList().stream().map(Ids::decode).toList(),
                        condition,
                        call.getLastImageVersion()),
                call.getSeated(),
                StoredEndpoints.decode(call.getClientAddressesMap()),
                StoredEndpoints.decode(call.getPeerAddress()),
                call.getRack(),
                running,
                capacity);
    }

    static void add(ClockReport report, Heartbeat.Builder heartbeat) {
        heartbeat.setWallMillis(report.wallMillis());
        report.agreedMillis().ifPresent(heartbeat::setAgreedMillis);
    }

    static Optional<ClockReport> clockIn(Heartbeat heartbeat) {
        OptionalLong agreedMillis =
                heartbeat.hasAgreedMillis() ? OptionalLong.of(heartbeat.getAgreedMillis()) : OptionalLong.empty();
        return heartbeat.hasWallMillis()
                ? Optional.of(new ClockReport(heartbeat.getWallMillis(), agreedMillis))
                : Optional.empty();
    }

    static ControllerMessage encode(RegistrationResult result) {
        // A node of any release asks again after this verdict, for as long as the image lacks it.
        RegisterReply.Verdict verdict = result.verdict() == RegistrationResult.Verdict.DEFERRED
                ? RegisterReply.Verdict.ADMITTED
                : RegisterReply.Verdict.valueOf(result.verdict().name());
        return ControllerMessage.newBuilder()
                .setRegister(RegisterReply.newBuilder().setVerdict(verdict).setReason(result.reason()))
                .build();
    }

    static NodeMessage encode(long nodeEpoch, List<ReplicaReport> reports) {
        ReportCall.Builder call = ReportCall.newBuilder().setNodeEpoch(nodeEpoch);
        for (ReplicaReport report : reports) {
            call.addReports(Reported.newBuilder()
                    .setTopicId(Ids.encode(report.partition().topicId()))
                    .setIndex(report.partition().index())
                    .setLeaderEpoch(report.leaderEpoch())
                    .setVersion(report.version())
                    .setKind(Reported.Kind.valueOf(report.kind().name()))
                    .setLastEpoch(report.lastEpoch())
                    .setEndOffset(report.endOffset())
                    .setStartOffset(report.startOffset()));
        }
        return NodeMessage.newBuilder().setReport(call).build();
    }

    static List<ReplicaReport> decode(ReportCall call) {
        return call.getReportsList().stream()
                .filter(report -> report.getKind() != Reported.Kind.UNRECOGNIZED)
                .map(report -> new ReplicaReport(
                        new PartitionId(Ids.decode(report.getTopicId()), report.getIndex()),
                        report.getLeaderEpoch(),
                        report.getVersion(),
                        ReplicaReport.Kind.valueOf(report.getKind().name()),
                        report.getLastEpoch(),
                        report.getEndOffset(),
                        report.getStartOffset()))
                .toList();
    }

    static NodeMessage encodeIsr(long leaderNodeEpoch, List<IsrProposal> proposals) {
        IsrCall.Builder call = IsrCall.newBuilder().setLeaderNodeEpoch(leaderNodeEpoch);
        for (IsrProposal proposal : proposals) {
            call.addProposals(ProposedIsr.newBuilder()
                    .setTopicId(Ids.encode(proposal.partition().topicId()))
                    .setIndex(proposal.partition().index())
                    .setLeaderEpoch(proposal.leaderEpoch())
                    .setVersion(proposal.version())
                    .addAllIsr(proposal.isr())
                    .putAllJoinedAtNodeEpoch(proposal.joinedAtNodeEpoch()));
        }
        return NodeMessage.newBuilder().setIsr(call).build();
    }

    static List<IsrProposal> decode(IsrCall call) {
        return call.getProposalsList().stream()
                .map(proposal -> new IsrProposal(
                        new PartitionId(Ids.decode(proposal.getTopicId()), proposal.getIndex()),
                        proposal.getLeaderEpoch(),
                        proposal.getVersion(),
                        proposal.getIsrList(),
                        proposal.getJoinedAtNodeEpochMap()))
                .toList();
    }
}
