package io.tideline.broker.control.session;

import io.tideline.broker.folder.FolderState;
import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.ControllerInfo;
import io.tideline.broker.peer.Dialer;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.broker.peer.Rejection;
import io.tideline.broker.peer.Releases;
import io.tideline.broker.peer.Welcome;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.records.StoredEndpoints;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.text.UserText;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the controller. A new controller announces itself to every node it knows, which is the quick way; a node that
 * has none also keeps asking the voters that it knows of.
 */
final class ControllerDiscovery {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerDiscovery.class);

    /** A dying process can accept a dial and drop it, so it takes a few to get the refusal that proves it dead. */
    private static final int MAX_PROMPT_DIALS = 3;

    /** Opens the session once the controller is found. */
    interface Finder {
        /** The {@link Hello} that opens a session, if the node turns out to be the controller. */
        Hello helloTo(int nodeId);

        /** Must open or close the connection. */
        void found(Welcome welcome, MessageChannel connection);
    }

    private final ControlScheduler loop;
    private final Dialer dialer;
    private final PeerIdentity self;
    private final FolderState folder;
    private final QuorumMembership voters;
    private final Finder finder;
    private final Set<Integer> dialling = new HashSet<>();

    /** Announcements that came during a dial to the same node, which may have got there too early. */
    private final Map<Integer, ControllerInfo> announcedMeanwhile = new HashMap<>();

    /** The voters whose last answer showed a mistake in some node's settings. */
    private final Map<Integer, Rejection> mismatches = new HashMap<>();

    private @Nullable ControllerInfo lost;
    private int promptDials;
    private int round;

    ControllerDiscovery(SessionContext context, FolderState folder, QuorumMembership voters, Finder finder) {
        this.loop = context.loop();
        this.dialer = context.dialer();
        this.self = context.self();
        this.folder = folder;
        this.voters = voters;
        this.finder = finder;
    }

    void askVoters() {
        voters.voterAddresses(round++).forEach(this::dial);
    }

    void announced(ControllerInfo controller) {
        if (dialling.contains(controller.getNodeId())) {
            announcedMeanwhile.put(controller.getNodeId(), controller);
        } else {
            dial(controller);
        }
    }

    /** The session with this controller has closed. A dial shows whether it is dead, deposed or still there. */
    void lost(ControllerInfo controller, boolean dialAtOnce) {
        lost = controller;
        promptDials = 0;
        if (dialAtOnce) {
            dial(controller);
        }
    }

    private void dial(ControllerInfo controller) {
        dial(controller.getNodeId(), StoredEndpoints.decode(controller.getPeerAddress()));
    }

    private void dial(int nodeId, Endpoint endpoint) {
        if (dialling.add(nodeId)) {
            loop.when(
                    dialer.dial(endpoint, finder.helloTo(nodeId)),
                    answer -> answered(nodeId, endpoint, answer),
                    failure -> unanswered(nodeId, failure));
        }
    }

    private void answered(int nodeId, Endpoint endpoint, Dialer.Answer answer) {
        dialling.remove(nodeId);
        ControllerInfo announced = announcedMeanwhile.remove(nodeId);
        Welcome welcome = answer.welcome();
        if (welcome.getRejection() == Rejection.REJECTION_NONE) {
            lost = null;
            mismatches.remove(nodeId);
            finder.found(welcome, answer.connection());
            return;
        }
        answer.connection().close();
        if (welcome.getRejection() != Rejection.REJECTION_NOT_CONTROLLER) {
            mismatched(nodeId, endpoint, welcome);
            return;
        }
        mismatches.remove(nodeId);
        if (announced != null) {
            dial(announced);
        } else if (welcome.hasController()
                && isAsked(nodeId)
                && !isAsked(welcome.getController().getNodeId())) {
            dial(welcome.getController());
        }
    }

    private void unanswered(int nodeId, Throwable failure) {
        dialling.remove(nodeId);
        ControllerInfo announced = announcedMeanwhile.remove(nodeId);
        if (announced != null) {
            dial(announced);
        } else if (lost != null && lost.getNodeId() == nodeId) {
            if (dialer.wasRefused(failure)) {
                lost = null;
                voters.controllerGone(nodeId);
            } else if (promptDials++ < MAX_PROMPT_DIALS) {
                dial(lost);
            }
        }
    }

    private boolean isAsked(int nodeId) {
        return voters.voterAddresses(round).containsKey(nodeId);
    }

    private void mismatched(int nodeId, Endpoint endpoint, Welcome welcome) {
        Set<Integer> present = voters.knownVoters();
        mismatches.keySet().retainAll(present);
        if (!present.contains(nodeId) || mismatches.put(nodeId, welcome.getRejection()) == welcome.getRejection()) {
            return;
        }
        // One voter on a foreign folder must not stop the nodes around it. But if most voters disagree with this node,
        // it is this node that is wrong.
        if (Collections.frequency(mismatches.values(), Rejection.REJECTION_OTHER_CLUSTER) > present.size() / 2) {
            throw folder.ofAnotherCluster(welcome.getClusterId());
        }
        if (Collections.frequency(mismatches.values(), Rejection.REJECTION_NO_COMMON_VERSION) > present.size() / 2) {
            throw new StartupException(
                    "Node %d runs Tideline %s, which cannot run beside the voters' %s: start it with the voters' release."
                            .formatted(
                                    self.nodeId(),
                                    self.running().release().name(),
                                    UserText.quote(Releases.of(welcome.getProcess())
                                            .release()
                                            .name())));
        }
        LOG.warn("Cannot ask voter {} at {} for the controller: {}", nodeId, endpoint, Dialer.explain(welcome));
    }
}
