package io.tideline.cli.acl;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Acl;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tideline acl}. */
@Command(
        name = "acl",
        description = "Say who may do what.",
        footer = {"  tideline acl add --user shop --producer --topic orders", "  tideline acl list"})
public final class AclCommand {
    private final Shell shell;

    public AclCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "add",
            description = "Allow or deny something.",
            footer = {
                "  tideline acl add --user shop --producer --topic orders",
                "  tideline acl add --user billing --consumer --topic orders --group billing",
                "  tideline acl add --user web --operation all --topic web. --prefix"
            })
    void add(@Mixin Rules rules) {
        List<Acl> acls = rules.spelledOut();
        shell.admin().acls().add(acls).join();
        show(acls);
        shell.say("Added %s.".formatted(count(acls)));
        if (rules.lacksGroup()) {
            shell.say("To read in a group, the user also needs --consumer --group NAME.");
        }
    }

    @Command(
            name = "remove",
            description = "Remove the ACLs that match all the options given. Those that deny go only with --deny.",
            footer = {"  tideline acl remove --user shop --producer --topic orders", "  tideline acl remove --user shop"
            })
    void remove(@Mixin Rules rules, @Mixin Confirmation confirmation) {
        CommandFailure.requireUsage(
                rules.namesSomething(), "Say which: --user, --topic, --group, --transactional-id or --cluster.");
        List<Acl> acls = shell.admin().acls().list().join().stream()
                .filter(rules::matchesForRemoval)
                .toList();
        if (acls.isEmpty()) {
            throw new CommandFailure(Exit.NOT_FOUND, "No ACL matches. 'tideline acl list' shows those that exist.");
        }
        show(acls);
        confirmation.require(shell, "Remove " + count(acls));
        shell.admin().acls().remove(acls).join();
        shell.say("Removed %s.".formatted(count(acls)));
    }

    @Command(
            name = "list",
            description = "List the ACLs, or those that match all the options given.",
            footer = {"  tideline acl list", "  tideline acl list --user billing --format json"})
    void list(@Mixin Rules rules) {
        show(shell.admin().acls().list().join().stream().filter(rules::matches).toList());
    }

    private void show(List<Acl> acls) {
        shell.show(Report.of(new ReportTable<>(acls)
                .column("principal", Acl::principal)
                .column("permission", acl -> acl.allows() ? "allow" : "deny")
                .column("operation", acl -> Rules.wordFor(acl.operation()))
                .column("resource", acl -> Rules.wordFor(acl.resource().kind()))
                .column("name", acl -> acl.resource().name())
                .column("prefix", acl -> acl.resource().prefix())
                .column("host", Acl::host)));
    }

    private static String count(List<Acl> acls) {
        return acls.size() + (acls.size() == 1 ? " ACL" : " ACLs");
    }
}
