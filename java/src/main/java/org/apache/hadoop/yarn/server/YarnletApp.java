package org.apache.hadoop.yarn.server;

import static org.apache.hadoop.yarn.server.YarnletViews.view;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;

/** The methods of `RMApp`, and of its `RMAppAttempt`s, that are answered. */
final class YarnletApp {
  private final ApplicationId id;
  private final YarnletProcess yarnlet;
  private final YarnletReports reports;
  private final Map<ApplicationAttemptId, RMAppAttempt> attempts = new ConcurrentHashMap<>();

  YarnletApp(ApplicationId id, YarnletProcess yarnlet, YarnletReports reports) {
    this.id = id;
    this.yarnlet = yarnlet;
    this.reports = reports;
  }

  public ApplicationId getApplicationId() {
    return id;
  }

  public RMAppState getState() {
    return RMAppState.valueOf(createApplicationState().name());
  }

  public YarnApplicationState createApplicationState() {
    return report().getYarnApplicationState();
  }

  public FinalApplicationStatus getFinalApplicationStatus() {
    return report().getFinalApplicationStatus();
  }

  public StringBuilder getDiagnostics() {
    return new StringBuilder(report().getDiagnostics());
  }

  public String getName() {
    return report().getName();
  }

  public String getUser() {
    return report().getUser();
  }

  public String getQueue() {
    return report().getQueue();
  }

  public RMAppAttempt getCurrentAppAttempt() {
    ApplicationAttemptId current = report().getCurrentApplicationAttemptId();
    return current == null ? null : attempt(current);
  }

  public RMAppAttempt getRMAppAttempt(ApplicationAttemptId attempt) {
    return getAppAttempts().get(attempt);
  }

  public Map<ApplicationAttemptId, RMAppAttempt> getAppAttempts() {
    return new YarnletLiveMap<>(
        () -> reports.attempts(id),
        ApplicationAttemptReport::getApplicationAttemptId,
        each -> attempt(each.getApplicationAttemptId()));
  }

  private ApplicationReport report() {
    return reports.application(id);
  }

  private RMAppAttempt attempt(ApplicationAttemptId attempt) {
    return attempts.computeIfAbsent(attempt, each -> view(RMAppAttempt.class, new Attempt(each)));
  }

  private final class Attempt {
    private final ApplicationAttemptId attempt;
    private Token<?> token;

    Attempt(ApplicationAttemptId attempt) {
      this.attempt = attempt;
    }

    public ApplicationAttemptId getAppAttemptId() {
      return attempt;
    }

    public RMAppAttemptState getAppAttemptState() {
      return RMAppAttemptState.valueOf(reports.attempt(attempt).getYarnApplicationAttemptState().name());
    }

    public RMAppAttemptState getState() {
      return getAppAttemptState();
    }

    public String getDiagnostics() {
      return reports.attempt(attempt).getDiagnostics();
    }

    /** The same object each time, as a test that plays the master sets its service after handing it over. */
    public synchronized Token<?> getAMRMToken() throws IOException {
      if (token == null) {
        byte[] file = yarnlet.post("/appattempts/" + attempt + "/token");
        Credentials credentials = new Credentials();
        credentials.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(file)));
        token = credentials.getAllTokens().iterator().next();
      }
      return token;
    }
  }
}
