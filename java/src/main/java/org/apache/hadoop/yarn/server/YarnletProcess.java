package org.apache.hadoop.yarn.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;

/** One `yarnlet up`. It lasts as long as its input is open, so it stops however this JVM ends. */
final class YarnletProcess {
  private static final String HOW_TO_INSTALL =
      "This MiniYARNCluster is yarnlet's. It needs Node.js 20.19 or later on the PATH (https://nodejs.org), and the "
          + "`yarnlet` command: run `npm ci && npm link` in yarnlet's directory. If the command is not on the PATH, "
          + "name it in the system property yarnlet.bin or the variable YARNLET_BIN.";
  private static final String ANNOUNCE = "printf '%s\\n' \"$HADOOP_CONF_DIR\" \"$YARNLET_URL\" \"$YARNLET_TOKEN\"; cat";
  private static final int STOP_SECONDS = 30;

  /** Holds the logs of every node's containers. */
  final File logDir;
  private final File messages;
  private final Process process;
  private String url;
  private String token;

  YarnletProcess(File workDir, Configuration settings, List<String> options) throws IOException {
    Files.createDirectories(workDir.toPath());
    logDir = new File(workDir, "logs");
    messages = new File(workDir, "yarnlet.log");
    File site = new File(workDir, "yarnlet-site.xml");
    // The settings may hold passwords.
    Files.createFile(site.toPath(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    try (OutputStream out = Files.newOutputStream(site.toPath())) {
      settings.writeXml(out);
    }

    String program = System.getProperty("yarnlet.bin", System.getenv().getOrDefault("YARNLET_BIN", "yarnlet"));
    List<String> command = new ArrayList<>(Arrays.asList(program, "up", "--no-wait", "--default-fs", "keep"));
    command.addAll(options);
    command.addAll(Arrays.asList("--conf", site.getPath(), "--logs", logDir.getPath(), "--", "sh", "-c", ANNOUNCE));
    try {
      process = new ProcessBuilder(command).redirectError(messages).start();
    } catch (IOException failure) {
      throw new YarnRuntimeException("Cannot run " + program + ". " + HOW_TO_INSTALL, failure);
    }
  }

  /** Waits until the cluster serves, and gives the settings that it wrote for its clients. */
  Configuration awaitClientSettings() throws IOException, InterruptedException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8));
    String confDir = lines.readLine();
    url = lines.readLine();
    token = lines.readLine();
    if (token == null) {
      int code = process.waitFor();
      // With exit code 2 it has run, and has refused the configuration.
      String advice = code == 2 ? "" : HOW_TO_INSTALL;
      throw new YarnRuntimeException("yarnlet up exited with code " + code + ".\n" + readMessages() + advice);
    }
    System.err.print(readMessages());
    Configuration written = new Configuration(false);
    written.addResource(new Path(new File(confDir, "yarn-site.xml").toURI()));
    return written;
  }

  /** Calls one of yarnlet's own REST routes, and gives the body of its answer. */
  byte[] post(String route) {
    return request("POST", "/yarnlet/v1" + route);
  }

  /** The `host:port` by which Hadoop's clients know the node that yarnlet calls `name`. */
  String addressOf(String name) {
    return field(url + "/ws/v1/cluster/nodes/" + name, "id");
  }

  /** Of the ResourceManager with this web address. */
  boolean isActive(String webAddress) {
    try {
      return field("http://" + webAddress + "/ws/v1/cluster/info", "haState").equals("ACTIVE");
    } catch (YarnRuntimeException failure) {
      if (failure.getCause() instanceof ConnectException) return false;
      throw failure;
    }
  }

  /** The first string of this name in a JSON answer. Hadoop's shaded jars hide their JSON libraries. */
  private String field(String address, String name) {
    return new String(request("GET", address), UTF_8).replaceFirst("(?s).*?\"" + name + "\":\"([^\"]*)\".*", "$1");
  }

  private byte[] request(String method, String path) {
    try {
      HttpURLConnection call = (HttpURLConnection) URI.create(url).resolve(path).toURL().openConnection(Proxy.NO_PROXY);
      call.setRequestMethod(method);
      call.setRequestProperty("Authorization", "Bearer " + token);
      boolean isRefused = call.getResponseCode() >= 400;
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      try (InputStream in = isRefused ? call.getErrorStream() : call.getInputStream()) {
        if (in != null) IOUtils.copyBytes(in, body, 4096, false);
      }
      if (isRefused) throw new YarnRuntimeException(method + " " + path + ": " + body.toString("UTF-8"));
      return body.toByteArray();
    } catch (IOException failure) {
      throw new YarnRuntimeException(method + " " + path + " failed. See " + messages, failure);
    }
  }

  /** Returns once every container has been killed. */
  void stop() throws IOException, InterruptedException {
    process.getOutputStream().close();
    // Even then, a process of yarnlet's own kills the containers.
    if (!process.waitFor(STOP_SECONDS, TimeUnit.SECONDS)) process.destroyForcibly();
  }

  private String readMessages() throws IOException {
    return new String(Files.readAllBytes(messages.toPath()), UTF_8);
  }
}
