import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSUtil;
import org.apache.hadoop.hdfs.DFSUtilClient;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HAUtilClient;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.io.retry.RetryInvocationHandler;
import org.apache.hadoop.io.retry.RetryPolicy;
import org.apache.hadoop.io.retry.RetryPolicy.RetryAction;
import org.apache.hadoop.ipc.RPC;

/**
 * What Hadoop's client makes of each configuration file, with nothing dialled. It prints a line of JSON for each: the
 * default filesystem's addresses, the home directory, which of the URLs in "judge.urls" are on it, and how long the
 * client would pause in all before it gave up on NameNodes that refuse connections.
 */
public class HdfsClientVerdict {
  static Object field(Object owner, String name) throws Exception {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  /** A pair's policy is in its proxy, and a single NameNode's in its connection. */
  static RetryPolicy policyOf(DistributedFileSystem files) throws Exception {
    Object proxy = files.getClient().getNamenode();
    if (Proxy.isProxyClass(proxy.getClass()) && Proxy.getInvocationHandler(proxy) instanceof RetryInvocationHandler) {
      return (RetryPolicy) field(Proxy.getInvocationHandler(proxy), "defaultPolicy");
    }
    return (RetryPolicy) field(RPC.getConnectionIdForProxy(proxy), "connectionRetryPolicy");
  }

  static long patienceMs(RetryPolicy policy) throws Exception {
    long total = 0;
    for (int tries = 0; ; tries++) {
      RetryAction action = policy.shouldRetry(new ConnectException(), tries, tries, true);
      if (action.action == RetryAction.RetryDecision.FAIL) return total;
      total += action.delayMillis;
    }
  }

  static boolean holds(FileSystem files, String url) {
    try {
      return files.makeQualified(new Path(url)) != null;
    } catch (IllegalArgumentException wrongFileSystem) {
      return false;
    }
  }

  static String verdict(Configuration conf) throws Exception {
    URI uri = FileSystem.getDefaultUri(conf);
    DistributedFileSystem files = (DistributedFileSystem) FileSystem.newInstance(uri, conf);
    Collection<InetSocketAddress> nameNodes = HAUtilClient.isClientFailoverConfigured(conf, uri)
        ? DFSUtilClient.getHaNnRpcAddresses(conf).get(uri.getHost()).values()
        : List.of(DFSUtilClient.getNNAddress(uri));
    StringJoiner rpc = new StringJoiner(" "), web = new StringJoiner(" "), held = new StringJoiner(" ");
    for (InetSocketAddress nameNode : nameNodes) {
      rpc.add(nameNode.getHostString() + ":" + nameNode.getPort());
      web.add(DFSUtil.getInfoServer(nameNode, conf, DFSUtil.getHttpClientScheme(conf)).toString());
    }
    for (String url : conf.getTrimmedStrings("judge.urls")) if (holds(files, url)) held.add(url);
    String home = files.getHomeDirectory().toUri().getPath();
    // The pauses are random.
    long longest = 0;
    for (int draws = 0; draws < 1000; draws++) longest = Math.max(longest, patienceMs(policyOf(files)));
    String form = "{\"rpc\":\"%s\",\"web\":\"%s\",\"held\":\"%s\",\"home\":\"%s\",\"patienceMs\":%d}";
    return String.format(form, rpc, web, held, home, longest);
  }

  public static void main(String[] files) throws Exception {
    for (String file : files) {
      Configuration conf = new HdfsConfiguration();
      conf.addResource(new Path(file));
      System.out.println("VERDICT " + verdict(conf));
    }
  }
}
